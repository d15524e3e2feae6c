import pytest

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows, intrinsic_rows, summary_rows
from rubric_assets.report.build import write_report
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables.evaluated import JudgeMetricRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow
from rubric_assets.warehouse.tables.linted import CriterionSourceRow, LintFindingRow
from rubric_assets.warehouse.tables.mutated import TrustFigureRow
from rubric_assets.warehouse.tables.provenance import FailureRow
from tests.metrics.rows import experiment_row, paper_row, rubric_row, score_row
from tests.report.text import MARKUP, NAME
from tests.support.embedder import WordEmbedder


def awkward_rows():
    """One paper, with markup wherever a user, a paper or a model supplies text."""
    reference = rubric_row("p", "reference", n_criteria=2)
    subject = rubric_row("p", "direct", model=NAME, n_criteria=2)
    theirs = Rubric((Criterion("a", "trains the model", 3), Criterion("b", "plots losses", 1)))
    ours = Rubric((Criterion("a", "trains the model", 5), Criterion("__proto__", MARKUP, 5)))
    names = ("none", "half", MARKUP)
    reference_scores, scores = (
        [score_row(row, name, value) for name, value in zip(names, values, strict=True)]
        for row, values in ((reference, (0, 0.75, 1)), (subject, (0, 0.5, 1)))
    )
    measured = [
        *intrinsic_rows(subject, ours, theirs, WordEmbedder(), MetricOptions()),
        *extrinsic_rows(subject, scores, reference_scores),
    ]
    metrics = [row for row in measured if row.table == "metrics"]
    key = {"paper": "p", "rubric_id": subject.rubric_id}
    half = key | {"candidate": "half"}
    figure = {"value": 0.8, "low": 0.5, "high": 0.9, "n": 10, "undefined_reason": None}
    return [
        experiment_row("similarity", MARKUP),
        paper_row("p", MARKUP, NAME),
        *(reference, subject, *scores, *reference_scores, *measured),
        *criterion_rows("p", reference.rubric_id, theirs),
        *criterion_rows("p", subject.rubric_id, ours),
        *summary_rows([reference, subject], metrics, scores, MetricOptions()),
        JudgmentRow(**half, criterion_id="a", verdict="pass", reasoning=MARKUP, call_ids=[]),
        JudgmentRow(**half, criterion_id="__proto__", verdict="error", reasoning="", call_ids=[]),
        CitationRow(
            **half,
            criterion_id="a",
            path="train.py",
            start_line=3,
            end_line=4,
            quote=MARKUP,
            holds=True,
        ),
        LintFindingRow(
            **key, kind="bundled", criterion_id="a", subject=None, message="Two demands."
        ),
        CriterionSourceRow(**key, criterion_id="a", heading="Method", passage=MARKUP, overlap=1),
        TrustFigureRow(**key, judge="similarity", figure="detection", **figure),
        JudgeMetricRow(
            labels="gradings",
            judge="j",
            source="measured",
            category="Overall",
            metric="f1",
            call_ids=[],
            **figure,
        ),
        FailureRow(paper="p", asset="rubrics", key="=1+1", message=MARKUP),
    ]


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """A folder with the report and its exports."""
    folder = tmp_path_factory.mktemp("report")
    other = [("other", experiment_row()), ("other", paper_row("p", "Another experiment"))]
    build_database(folder / "db.duckdb", [*other, *(("study", row) for row in awkward_rows())])
    write_report(folder / "db.duckdb", "study", folder / "report.html", folder)
    return folder
