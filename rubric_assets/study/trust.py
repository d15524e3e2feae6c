"""The stages that damage a paper's good repository, and see which rubrics notice."""

import asyncio
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, digest
from rubric_assets.judging.judge import PlannedCall
from rubric_assets.llm.session import Session
from rubric_assets.rubric.model import Rubric
from rubric_assets.study.candidates import CANDIDATES, candidate_sources
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.judging_desk import (
    JudgingDesk,
    as_judged,
    judge_models,
    judge_version,
    unjudged,
)
from rubric_assets.study.judgments import JUDGMENTS, stand_in_for_unwritten
from rubric_assets.study.papers import PARSED_PAPERS, paper_hash
from rubric_assets.study.rubrics import all_rubrics
from rubric_assets.study.stage import Cell, Result, Stage, without_model
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Study
from rubric_assets.trust.options import TrustOptions
from rubric_assets.trust.rejudging import plan_rejudging
from rubric_assets.trust.rows import trial_rows, variant_rows
from rubric_assets.trust.trial import run_trial
from rubric_assets.trust.variants.deriving import Variants, derive_variants
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.mutated import VariantRow


class _Bench(JudgingDesk):
    """Variants are not stored: they follow from the good repository, the paper and the seed."""

    def __init__(self, study: Study, good: CandidateRow, options: TrustOptions) -> None:
        super().__init__(study, TRUST.name, good.paper)
        self.good = good
        self.options = options
        self._derive = cache(self._derived)
        self._deriving = threading.Lock()

    def variants(self) -> Variants:
        with self._deriving:
            return self._derive()

    def _derived(self) -> Variants:
        options = self.options
        return derive_variants(
            self.read(self.good),
            self.paper,
            seed=options.seed,
            count=options.variants,
            rungs=options.rungs,
        )


def _bench(study: Study, paper: str) -> _Bench | None:
    options = study.spec.trust
    for row in study.rows(CANDIDATES, paper, CandidateRow):
        if options and row.candidate == options.candidate_of(paper):
            return _Bench(study, row, options)
    return None


def _variants_version(study: Study) -> dict[str, object]:
    options = (
        study.spec.trust.model_dump(exclude={"candidate", "exact"}) if study.spec.trust else None
    )
    return {"options": options, "code": code_digest("trust/variants", "judging/evidence")}


def _plan_variants(study: Study, paper: str) -> list[Cell]:
    if bench := _bench(study, paper):
        inputs = {"paper": paper_hash(study, paper), "candidate": bench.good.content_hash}
        rows = without_model(partial(_variant_rows, bench))
        return [Cell(bench.good.candidate, inputs | _variants_version(study), rows)]
    options = study.spec.trust
    if not options or not (wanted := options.candidate_of(paper)):
        return []
    # One name for all papers may be missing from some, but from all it is a slip.
    papers = study.papers if isinstance(options.candidate, str) else [paper]
    if any(source.name == wanted for p in papers for source in candidate_sources(study, p)):
        return []
    names = [source.name for source in candidate_sources(study, paper)]

    def refuse() -> list[Row]:
        raise InputError(
            f"{study.spec_file.path}: trust.candidate: {paper} has no candidate '{wanted}'; "
            f"it has {', '.join(names) or 'none'}"
        )

    return [Cell(wanted, {"candidates": names}, without_model(refuse))]


def _variant_rows(bench: _Bench) -> list[Row]:
    good, variants = bench.good, bench.variants()
    rows = list(variant_rows(good.paper, good.candidate, variants))
    for variant in variants.made:
        if variant.rung and bench.options.rungs_as_candidates:
            rung = variant.of(variants.original)
            rows.append(
                CandidateRow(
                    paper=good.paper,
                    candidate=_synthetic_name(good, variant.name),
                    system="ladder",
                    synthetic=True,
                    n_files=len(rung.files),
                    n_skipped=len(rung.skipped),
                    content_hash=rung.digest,
                )
            )
    return rows


def _synthetic_name(good: CandidateRow, rung: str) -> str:
    """No real candidate's name holds a slash."""
    return f"{good.candidate}/{rung}"


def _trust_version(study: Study) -> dict[str, object]:
    return {
        "judge": judge_version(study),
        "rungs_as_candidates": bool(study.spec.trust and study.spec.trust.rungs_as_candidates),
        "exact": bool(study.spec.trust and study.spec.trust.exact),
        "code": code_digest("trust"),
    }


def _plan_trust(study: Study, paper: str) -> list[Cell]:
    bench, variants = _bench(study, paper), study.rows(VARIANTS, paper, VariantRow)
    if not bench or not variants:
        return []
    inputs = {
        "paper": paper_hash(study, paper),
        "candidate": [bench.good.candidate, bench.good.content_hash],
        "variants": digest([(row.variant, row.content_hash) for row in variants]),
        **_trust_version(study),
    }
    return [
        Cell(
            stored.row.rubric_id,
            {"rubric": stored.row.content_hash, **inputs},
            partial(_try_rubric, bench, stored),
        )
        for stored in all_rubrics(study, paper)
    ]


async def _try_rubric(bench: _Bench, stored: StoredRubric, session: Session) -> Result:
    spec, rubric_id = bench.study.spec, stored.row.rubric_id
    rubric = as_judged(bench.study, stored.load())
    variants = await asyncio.to_thread(bench.variants)
    batched = any(spec.models[name].deferred for name in spec.judge.model_names)
    trial = await run_trial(
        bench.judge(session),
        rubric,
        variants,
        bench.paper,
        exact=bench.options.exact,
        together=batched,
    )
    rows = list(trial_rows(bench.paper_id, rubric_id, bench.label, trial))
    for variant, judgments in trial.variants:
        if variant.rung and bench.options.rungs_as_candidates:
            name = _synthetic_name(bench.good, variant.name)
            rows.append(
                replace(bench.score_row(rubric_id, rubric, name, judgments), synthetic=True)
            )
    every = [*trial.original, *(j for _, judgments in trial.variants for j in judgments)]
    return Result(rows, unjudged(every), failed=all(j.verdict == "error" for j in trial.original))


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    if not study.spec.judge.voters or study.blocker(TRUST, paper):
        return
    if not (bench := _bench(study, paper)):
        return
    pending, seen = {cell.key for cell in study.pending(TRUST, paper).values()}, set[str]()
    for stored in all_rubrics(study, paper):
        if stored.row.rubric_id in pending:
            calls = _further_calls(bench, as_judged(study, stored.load()), session)
            yield from forecast_judging(calls, study.spec, session, seen)
    if stand_in := stand_in_for_unwritten(bench):
        sample, factor = stand_in
        calls = _further_calls(bench, sample, session)
        yield from (f.times(factor) for f in forecast_judging(calls, study.spec, None, set()))


def _further_calls(bench: _Bench, rubric: Rubric, session: Session) -> Iterator[PlannedCall]:
    """Without those on the good repository, which the judgments stage pays for."""
    judge, variants = bench.judge(session), bench.variants()
    base = variants.original
    paid = {
        digest(call.request.messages) for call in judge.planned_calls(rubric, base, bench.paper)
    }
    for plan in plan_rejudging(judge, rubric, variants, bench.paper, exact=bench.options.exact):
        calls = judge.planned_calls(plan.asked, plan.variant.of(base), bench.paper, base=base)
        yield from (call for call in calls if digest(call.request.messages) not in paid)


VARIANTS = Stage(
    "variants",
    "Harmful and harmless changes to the good repository, and a ladder of growing damage.",
    _plan_variants,
    needs=(PARSED_PAPERS, CANDIDATES),
    applies=lambda spec: spec.trust is not None,
    version=_variants_version,
)
TRUST = Stage(
    "trust",
    "Whether each rubric notices the damage. The figures rate rubric and judge together.",
    _plan_trust,
    needs=(VARIANTS, JUDGMENTS),
    applies=lambda spec: spec.trust is not None,
    version=_trust_version,
    models=judge_models,
    forecast=_forecast,
)
