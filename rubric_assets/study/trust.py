"""The stages that damage a paper's good repository, and see which rubrics notice."""

import asyncio
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import cast

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.judging.judge import PlannedCall
from rubric_assets.llm.session import Session
from rubric_assets.rubric.model import Rubric
from rubric_assets.spec.model import Spec
from rubric_assets.study.candidates import CANDIDATES, candidate_sources
from rubric_assets.study.cell import Cell, Paid, Reading, Result, failing
from rubric_assets.study.execution import is_deferred
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.judging import (
    PaperJudging,
    as_judged,
    call_ids,
    judge_choices,
    judge_models,
    unjudged,
)
from rubric_assets.study.judgments import JUDGMENTS, judged_rubrics, rubrics_to_price
from rubric_assets.study.paid_work import VariantVerdicts, Verdicts
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.trust.options import KINDS_OF_VERSION_1, TrustOptions
from rubric_assets.trust.rejudging import plan_rejudging
from rubric_assets.trust.rows import trial_rows, variant_rows
from rubric_assets.trust.trial import Trial, run_trial
from rubric_assets.trust.variants.deriving import Role, Variant, Variants, derive_variants
from rubric_assets.warehouse.store import PaidRecord
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.mutated import RATING_CAVEAT, VariantRow


class _VariantJudging(PaperJudging):
    """Variants are not stored: they follow from the good repository, the paper and the seed."""

    def __init__(self, study: Study, good: CandidateRow, options: TrustOptions) -> None:
        super().__init__(study, TRUST.name, good.paper)
        self.good = good
        self.trust = options
        self._derive = cache(self._derived)
        self._deriving = threading.Lock()

    def variants(self) -> Variants:
        with self._deriving:
            return self._derive()

    def _derived(self) -> Variants:
        options = self.trust
        return derive_variants(
            self.read(self.good),
            self.paper,
            seed=options.seed,
            count=options.variants,
            rungs=options.rungs,
            kinds=options.kinds,
        )


def _judging(study: Study, paper: str) -> _VariantJudging | None:
    options = study.spec.trust
    for row in study.rows(CANDIDATES, paper, CandidateRow):
        if options and row.candidate == options.candidate_of(paper):
            return _VariantJudging(study, row, options)
    return None


def _variant_options(spec: Spec) -> object:
    if not (options := spec.trust):
        return None
    kinds = [] if options.kinds == KINDS_OF_VERSION_1 else [options.kinds]
    return [options.seed, options.variants, options.rungs, *kinds]


def _plan_variants(study: Study, paper: str) -> list[Cell]:
    if judging := _judging(study, paper):
        inputs: dict[str, object] = {
            name: cell.content for name, cell in judging.built_on(judging.good).items()
        }
        inputs["options"] = [_variant_options(study.spec), judging.trust.rungs_as_candidates]
        return [Cell(judging.good.candidate, partial(_variant_rows, judging), inputs)]
    options = study.spec.trust
    if not options or not (wanted := options.candidate_of(paper)):
        return []
    # One name for all papers may be missing from some, but from all it is a slip.
    papers = study.papers if isinstance(options.candidate, str) else [paper]
    if any(source.name == wanted for p in papers for source in candidate_sources(study, p)):
        return []
    names = [source.name for source in candidate_sources(study, paper)]
    problem = (
        f"trust.candidate: {paper} has no candidate '{wanted}'; it has {', '.join(names) or 'none'}"
    )
    return [failing(wanted, InputError(f"{study.spec_file.path}: {problem}"))]


def _variant_rows(judging: _VariantJudging) -> Result:
    good, variants = judging.good, judging.variants()
    rows = list(variant_rows(good.paper, good.candidate, variants))
    for variant in variants.made:
        if variant.rung and judging.trust.rungs_as_candidates:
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
    made = digest([(row.variant, row.content_hash) for row in rows if isinstance(row, VariantRow)])
    editions = [cell.edition for cell in judging.built_on(judging.good).values()]
    return Result(rows, Reading(made, digest(editions, _variant_options(judging.study.spec))))


def _synthetic_name(good: CandidateRow, rung: str) -> str:
    """No real candidate's name holds a slash."""
    return f"{good.candidate}/{rung}"


def _trust_choices(spec: Spec) -> object:
    return [judge_choices(spec), _variant_options(spec), spec.trust and spec.trust.exact]


def _plan_trust(study: Study, paper: str) -> list[Cell]:
    judging, variants = _judging(study, paper), study.rows(VARIANTS, paper, VariantRow)
    if not judging or not variants:
        return []
    (derived,) = study.stored(VARIANTS, paper)
    method, calls_model = judging.described.method, bool(judging.options.voters)
    return [
        Cell(
            stored.row.rubric_id,
            partial(_trial_rows, judging, stored, variants),
            {
                "criteria": stored.row.content_hash,
                "made": derived.content,
                "errors": judging.options.errors,
            },
            Paid(
                VariantVerdicts,
                partial(_try_rubric, judging, stored),
                judging.built_on(judging.good) | {"rubric": stored.cell, "variants": derived},
                _trust_choices,
                method,
                calls_model,
            ),
        )
        for stored in judged_rubrics(study, paper, judging.options)
    ]


async def _try_rubric(
    judging: _VariantJudging, stored: StoredRubric, session: Session
) -> VariantVerdicts:
    rubric = as_judged(judging.options, stored)
    variants = await asyncio.to_thread(judging.variants)
    trial = await run_trial(
        judging.judge(session),
        rubric,
        variants,
        judging.paper,
        exact=judging.trust.exact,
        together=is_deferred(judging.study, TRUST),
        # The same requests on the good repository as the judgments stage has paid for.
        earlier=judging.earlier(stored, judging.good, variants.original),
    )
    return VariantVerdicts(
        Verdicts.of(rubric, trial.original),
        {variant.name: variant.description for variant, _ in trial.variants},
        {
            variant.name: [
                new for new, old in zip(judged, trial.original, strict=True) if new != old
            ]
            for variant, judged in trial.variants
        },
        dict(trial.n_not_asked),
        {variant.name: call_ids(judged) for variant, judged in trial.variants},
    )


def _trial_rows(
    judging: _VariantJudging,
    stored: StoredRubric,
    variants: list[VariantRow],
    work: VariantVerdicts,
    record: PaidRecord,
) -> Result:
    rubric, rubric_id = as_judged(judging.options, stored), stored.row.rubric_id
    judged = [
        (
            Variant(row.variant, cast(Role, row.role), row.kind, row.description, (), row.rung),
            work.of_variant(row.variant).on(rubric),
        )
        for row in variants
        # A release may make another change under this name, which was not judged.
        if work.descriptions.get(row.variant) == row.description
    ]
    trial = Trial(rubric, work.original.on(rubric), judged, work.not_asked)
    label = judging.described.label
    rows = list(trial_rows(judging.paper_id, rubric_id, label, trial, work.call_ids))
    for variant, judgments in judged:
        if variant.rung and judging.trust.rungs_as_candidates:
            name = _synthetic_name(judging.good, variant.name)
            score = judging.score_row(rubric_id, rubric, name, judgments, record.method)
            rows.append(replace(score, synthetic=True, call_ids=work.call_ids[variant.name]))
    every = [*trial.original, *(j for _, judgments in judged for j in judgments)]
    return Result(rows, None, unjudged(every), work.original.all_failed)


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    if not study.spec.judge.voters or study.blocker(TRUST, paper):
        return
    if not (judging := _judging(study, paper)):
        return
    pending, seen = {cell.key for cell in study.pending(TRUST, paper)}, set[str]()
    known, stand_ins = rubrics_to_price(judging)
    for stored, rubric in known:
        if stored.row.rubric_id in pending:
            # Where `judgments` asks nothing, its verdicts may be of an earlier method.
            if not study.is_due(
                study.cell(JUDGMENTS, paper, judging.key(stored.row.rubric_id, judging.good))
            ):
                good = judging.variants().original
                earlier = judging.earlier(stored, judging.good, good)
                own = judging.judge(session).planned_calls(
                    rubric, good, judging.paper, earlier=earlier
                )
                unpaid = (
                    call
                    for call in own
                    if not session.is_stored(
                        study.spec.models[call.model_name], call.request, call.schema
                    )
                )
                yield from forecast_judging(unpaid, study.spec, session, seen)
            calls = _further_calls(judging, rubric, session)
            yield from forecast_judging(calls, study.spec, session, seen)
    for sample, factor in stand_ins:
        calls = _further_calls(judging, sample, session)
        yield from (f.times(factor) for f in forecast_judging(calls, study.spec, None, set()))


def _further_calls(
    judging: _VariantJudging, rubric: Rubric, session: Session
) -> Iterator[PlannedCall]:
    """Without those on the good repository, which the judgments stage pays for."""
    judge, variants = judging.judge(session), judging.variants()
    base = variants.original
    paid = {
        digest(call.request.messages) for call in judge.planned_calls(rubric, base, judging.paper)
    }
    for plan in plan_rejudging(judge, rubric, variants, judging.paper, exact=judging.trust.exact):
        calls = judge.planned_calls(plan.asked, plan.variant.of(base), judging.paper, base=base)
        yield from (call for call in calls if digest(call.request.messages) not in paid)


VARIANTS = Stage(
    "variants",
    "Harmful and harmless changes to the good repository, and a ladder of growing damage.",
    _plan_variants,
    needs=(PARSED_PAPERS, CANDIDATES),
    applies=lambda spec: spec.trust is not None,
    options=lambda spec: spec.trust and spec.trust.model_dump(mode="json"),
)
TRUST = Stage(
    "trust",
    "Whether each rubric notices the damage. The figures rate rubric and judge together. "
    f"{RATING_CAVEAT}",
    _plan_trust,
    needs=(JUDGMENTS, VARIANTS),
    applies=lambda spec: spec.trust is not None,
    options=_trust_choices,
    models=judge_models,
    forecast=_forecast,
)
