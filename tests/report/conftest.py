from dataclasses import replace

import pytest

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows, intrinsic_rows, summary_rows
from rubric_assets.metrics.systems import system_rows
from rubric_assets.report.build import write_report
from rubric_assets.rubric.model import Branch, Criterion, Rubric
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables.evaluated import JudgeMetricRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow
from rubric_assets.warehouse.tables.linted import CriterionSourceRow, LintFindingRow
from rubric_assets.warehouse.tables.mutated import TrustFigureRow
from rubric_assets.warehouse.tables.provenance import FailureRow
from tests.metrics.rows import candidate_row, experiment_row, paper_row, rubric_row, score_row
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


def benchmark_rows():
    """No reference: a written tree of 400 leaves, judged on its code alone, and a rating."""
    written = rubric_row("p", "direct", n_criteria=400, scale="tree")
    rating = rubric_row("p", "rating", origin="baseline", n_criteria=0, scale=None)
    kinds = ("Code Development", "Result Analysis")
    leaves = [
        Criterion(
            f"{b}.{n}",
            f"leaf {b}.{n}",
            1,
            kinds[n % 2],
            ancestors=(Branch("root", "All", 1), Branch(str(b), f"Part {b}", b)),
        )
        for b in (1, 2, 3, 4)
        for n in range(100)
    ]
    scores = [score_row(written, "sure", 0.4), score_row(written, "glimpsed", 1, judged=0.1)]
    candidates = [candidate_row("p", score.candidate) for score in scores]
    key = {"paper": "p", "rubric_id": written.rubric_id, "candidate": "sure", "reasoning": ""}
    return [
        experiment_row(code_only=True, errors="exclude", min_judged=0.5),
        paper_row("p", "Another experiment", "强化学习 Ωμέγα Жук ąę “é” ~^\x07"),
        *(written, rating, *scores, *candidates),
        replace(score_row(rating, "sure", 0.75), reasoning="Most of it is there."),
        *criterion_rows("p", written.rubric_id, Rubric(tuple(leaves), "tree")),
        *(
            JudgmentRow(
                **key, criterion_id=c.id, verdict="pass" if c.id[0] == "4" else "fail", call_ids=[]
            )
            for c in leaves[::2]
        ),
        *system_rows([written, rating], candidates, scores, MetricOptions()),
        *(FailureRow(paper="p", asset="a", key=f"[{n}]", message="x" * 300) for n in range(30)),
    ]


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """A folder with the report and its exports."""
    folder = tmp_path_factory.mktemp("report")
    other = [("benchmark", row) for row in benchmark_rows()]
    build_database(folder / "db.duckdb", [*other, *(("study", row) for row in awkward_rows())])
    write_report(folder / "db.duckdb", "study", folder / "report.html", folder)
    write_report(folder / "db.duckdb", "benchmark", folder / "benchmark.html", folder / "benchmark")
    return folder
