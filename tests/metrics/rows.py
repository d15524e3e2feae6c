"""Warehouse rows with defaults for all that a test does not care about."""

from rubric_assets.warehouse.tables.inputs import CandidateRow, PaperRow
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.measured import MetricRow
from rubric_assets.warehouse.tables.provenance import ExperimentRow
from rubric_assets.warehouse.tables.written import RubricRow


def rubric_row(paper, setting, repeat=0, **changes):
    model = changes.pop("model", "none" if setting == "reference" else "writer")
    fields = {
        "origin": "reference" if setting == "reference" else "generated",
        "scale": "importance",
        "n_criteria": 1,
        "content_hash": "",
        "call_ids": [],
    }
    return RubricRow(
        paper=paper,
        rubric_id=f"{paper}/{setting}/{model}/{repeat}",
        setting=setting,
        model=model,
        repeat=repeat,
        **fields | changes,
    )


def score_row(rubric, candidate, score, synthetic=False, call_ids=(), judged=1):
    return ScoreRow(
        paper=rubric.paper,
        rubric_id=rubric.rubric_id,
        candidate=candidate,
        synthetic=synthetic,
        judge="grader",
        score=score,
        judged_share=judged * float(score is not None),
        call_ids=list(call_ids),
    )


def metric_row(rubric, value, metric="pearson", **changes):
    return MetricRow(
        paper=rubric.paper,
        rubric_id=rubric.rubric_id,
        setting=rubric.setting,
        model=rubric.model,
        repeat=rubric.repeat,
        metric=metric,
        value=value,
        undefined_reason="constant" if value is None else None,
        n=5,
        excluded=rubric.excluded_reason is not None,
        **changes,
    )


def experiment_row(judge="grader", text="", **rules):
    return ExperimentRow(
        description=text,
        spec_hash="",
        spec=text,
        judge=judge,
        weak_judge=judge == "similarity",
        embedding="words",
        threshold=0.7,
        **rules,
    )


def paper_row(paper, title="Title", topic="topic"):
    blank = {
        "addendum": "",
        "judge_addendum": "",
        "content_hash": "",
        "n_sections": 0,
        "n_words": 0,
    }
    return PaperRow(
        paper=paper, title=title, format="markdown", topic=topic, topic_inferred=False, **blank
    )


def candidate_row(paper, name):
    files = {"synthetic": False, "n_files": 1, "n_skipped": 0, "content_hash": ""}
    return CandidateRow(paper=paper, candidate=name, system=name, **files)
