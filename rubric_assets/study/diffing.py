"""What changed between two runs, experiments, judges or graded files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, digest
from rubric_assets.project import Project
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.reading import excludes_errors, read_with_grades, refuse_ungraded
from rubric_assets.rubric.scoring import shares, signed_score
from rubric_assets.spec.loading import declared_name
from rubric_assets.warehouse.store import Manifest, ResultStore, RowType, StoredCell
from rubric_assets.warehouse.tables.inputs import CandidateRow, PaperRow
from rubric_assets.warehouse.tables.judged import JudgmentRow, ScoreRow
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE, JudgeScoreRow, JudgeVerdictRow
from rubric_assets.warehouse.tables.measured import SummaryRow
from rubric_assets.warehouse.tables.written import CriterionRow, RubricRow

_NAMED = re.compile(
    r"(?P<of>.+?)(?:@(?P<run>-?\d+|previous))?(?::(?P<judge>[\w-]+))?", re.IGNORECASE
)
_NOISE = 1e-12


@dataclass
class Grading:
    """One rubric on one candidate."""

    score: float | None
    made_from: dict[str, object]
    verdicts: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By criterion id: the verdict and the reasoning."""


@dataclass
class Side:
    label: str
    criteria: dict[str, dict[str, tuple[str, float]]]
    """By rubric and criterion id: its text and its share."""
    gradings: dict[tuple[str, str], Grading]
    means: dict[tuple[str, str, str, float | None], float | None] = field(default_factory=dict)
    warning: str | None = None


def open_side(project: Project, named: str) -> Side:
    """EXPERIMENT or SPEC, then @RUN and :JUDGE if wanted; or a graded file."""
    if Path(named).is_file() and Path(named).suffix.lower() not in (".yaml", ".yml"):
        return _graded_file(Path(named))
    parts = _NAMED.fullmatch(named)
    name = parts and (declared_name(Path(parts["of"])) or parts["of"])
    stores = {store.experiment: store for store in ResultStore.all(project) if store.manifest()}
    if not parts or name not in stores:
        known = ", ".join(stores) or "none has run in this folder"
        raise InputError(f"{named}: no graded file, and no experiment with results ({known})")
    store = stores[name]
    number, manifest = _run(store, parts["run"])
    judge = parts["judge"] or HEADLINE_JUDGE
    side = _of_run(store, manifest, judge)
    if judge != HEADLINE_JUDGE and not side.gradings:
        raise InputError(f"{named}: this run has no scores by '{judge}'; see `judges` in the spec")
    if number == store.count_runs() and manifest.code != code_digest():
        side.warning = f"an earlier release derived the rows of {name}; run its spec again"
    side.label = f"{name}@{number}" + (f":{judge}" if parts["judge"] else "")
    return side


def _run(store: ResultStore, wanted: str | None) -> tuple[int, Manifest]:
    count = store.count_runs()
    offset = -1 if (wanted or "").lower() == "previous" else int(wanted or 0)
    number = offset if offset > 0 else count + offset
    manifest = store.manifest() if number == count else store.run(number)
    if manifest is None:
        has = "only one run" if count == 1 else f"the runs 1 to {count}"
        raise InputError(f"{store.experiment} has {has} that changed its rubrics or scores")
    return number, manifest


def _of_run(store: ResultStore, manifest: Manifest, judge: str) -> Side:
    def every(row_type: type[RowType]) -> list[RowType]:
        return [row for cell in manifest.cells for row in store.rows(cell, row_type)]

    papers = {row.paper: row.content_hash for row in every(PaperRow)}
    files = {(row.paper, row.candidate): row.content_hash for row in every(CandidateRow)}
    rubrics = {row.rubric_id: row.content_hash for row in every(RubricRow)}
    side = Side("", defaultdict(dict), {})
    for c in every(CriterionRow):
        side.criteria[c.rubric_id][c.criterion_id] = c.text, c.share
    for cell in manifest.cells:
        scores, verdicts = _judged(store, cell, judge)
        for row in scores:
            made_from = {
                "paper": cell.inputs.get("paper", papers.get(row.paper)),
                "rubric": rubrics.get(row.rubric_id),
                "candidate": files.get((row.paper, row.candidate)),
                "judge": digest(cell.inputs.get("choices", cell.inputs.get("judge"))),
                "method": row.method,
                "review": [
                    (v.criterion_id, v.verdict)
                    for v in verdicts
                    if getattr(v, "corrected_from", None)
                ],
                "rule for errors": cell.inputs.get("errors"),
            }
            if cell.format_version == 1:  # It hashed the judge and its prompts as one.
                made_from = {name: made_from[name] for name in ("rubric", "candidate", "review")}
            judged = {v.criterion_id: (v.verdict, v.reasoning) for v in verdicts}
            side.gradings[row.rubric_id, row.candidate] = Grading(row.score, made_from, judged)
    if judge == HEADLINE_JUDGE:
        means = (row for row in every(SummaryRow) if not row.synthetic)
        side.means = {(r.setting, r.model, r.metric, r.threshold): r.mean for r in means}
    return side


def _judged(store: ResultStore, cell: StoredCell, judge: str) -> tuple[list[Any], list[Any]]:
    if judge == HEADLINE_JUDGE:
        scores = [row for row in store.rows(cell, ScoreRow) if not row.synthetic]
        return scores, store.rows(cell, JudgmentRow)
    own = [row for row in store.rows(cell, JudgeScoreRow) if row.judge_name == judge]
    return own, store.rows(cell, JudgeVerdictRow) if own else []


def _graded_file(path: Path) -> Side:
    rubric, grades = read_with_grades(path)
    refuse_ungraded(grades.verdicts, path)
    value = signed_score(
        rubric, grades.verdicts, "exclude" if excludes_errors(path) else "fail", grades.partial
    ).value
    reasons = {id_: str(grounds.get("reasoning", "")) for id_, grounds in grades.grounds.items()}
    verdicts = {
        id_: (str(verdict), reasons.get(id_, "")) for id_, verdict in grades.verdicts.items()
    }
    grading = Grading(value and max(value, 0.0), {"rubric": rubric_digest(rubric)}, verdicts)
    share = shares(rubric)
    criteria = {c.id: (c.text, share[c.id]) for c in rubric.criteria}
    return Side(str(path), {"rubric": criteria}, {("rubric", "candidate"): grading})


def differences(a: Side, b: Side) -> dict[str, Any]:
    both = sorted(a.gradings.keys() & b.gradings.keys())
    scores, verdicts = [], []
    for rubric_id, candidate in both:
        before, after = a.gradings[rubric_id, candidate], b.gradings[rubric_id, candidate]
        place = {"rubric_id": rubric_id, "candidate": candidate}
        turned = [
            place
            | {"criterion_id": new, "text": b.criteria[rubric_id][new][0]}
            | {"before": before.verdicts[old][0], "after": after.verdicts[new][0]}
            | {"reason_before": before.verdicts[old][1], "reason_after": after.verdicts[new][1]}
            for old, new in _same_criteria(
                a.criteria.get(rubric_id, {}), b.criteria.get(rubric_id, {})
            )
            if old in before.verdicts
            and new in after.verdicts
            and before.verdicts[old][0] != after.verdicts[new][0]
        ]
        changed = [
            n for n, value in after.made_from.items() if before.made_from.get(n, value) != value
        ]
        if "judge" in changed and "method" in changed:
            changed.remove("method")
        if turned or _moved(before.score, after.score):
            moved = {"before": before.score, "after": after.score}
            scores.append(place | moved | {"n_turned": len(turned), "changed": changed})
            verdicts += turned
    return {
        "a": a.label,
        "b": b.label,
        "warnings": list(dict.fromkeys(side.warning for side in (a, b) if side.warning)),
        "n_compared": len(both),
        "scores": scores,
        "verdicts": verdicts,
        "rubrics": list(
            filter(None, (_rubric_change(r, a, b) for r in sorted({*a.criteria, *b.criteria})))
        ),
        "means": [
            dict(zip(("setting", "model", "metric", "threshold"), key, strict=True))
            | {"before": a.means[key], "after": mean}
            for key, mean in b.means.items()
            if key in a.means and _moved(a.means[key], mean)
        ],
        "only_in_a": [" on ".join(key) for key in sorted(a.gradings.keys() - both)],
        "only_in_b": [" on ".join(key) for key in sorted(b.gradings.keys() - both)],
    }


def _moved(before: float | None, after: float | None) -> bool:
    return before != after if before is None or after is None else abs(before - after) > _NOISE


def _same_criteria(
    before: dict[str, tuple[str, float]], after: dict[str, tuple[str, float]]
) -> list[tuple[str, str]]:
    """By their words, since two writers both number theirs from c1. Repeats pair in order."""
    ids = defaultdict(list)
    for id_, (text, _) in before.items():
        ids[text].append(id_)
    return [(ids[text].pop(0), id_) for id_, (text, _) in after.items() if ids[text]]


def _rubric_change(rubric_id: str, a: Side, b: Side) -> dict[str, Any] | None:
    before, after = a.criteria.get(rubric_id, {}), b.criteria.get(rubric_id, {})
    same = dict(_same_criteria(before, after))
    kept = set(same.values())
    change = {
        "removed": [criterion[0] for id_, criterion in before.items() if id_ not in same],
        "added": [criterion[0] for id_, criterion in after.items() if id_ not in kept],
        "reweighted": [
            after[new][0] for old, new in same.items() if _moved(before[old][1], after[new][1])
        ],
    }
    return {"rubric_id": rubric_id, **change} if any(change.values()) else None
