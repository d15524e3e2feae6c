import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

from rubric_assets.errors import InputError
from rubric_assets.judging.evaluation import Grading, find_gradings, label_rows, metric_rows
from rubric_assets.judging.evaluation.agreement import agreement
from rubric_assets.judging.evaluation.published import PUBLISHED
from rubric_assets.judging.options import EvaluationOptions
from rubric_assets.judging.verdicts import Judgment
from tests.judging.samples import checklist
from tests.support.shared import DATA, needs_shared


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_figures_equal_scikit_learns(pairs):
    labels, verdicts = zip(*pairs, strict=True)
    figures = agreement(pairs)
    assert figures["accuracy"].value == pytest.approx(accuracy_score(labels, verdicts))
    macro = f1_score(labels, verdicts, zero_division=0, average="macro")
    assert figures["f1"].value == pytest.approx(macro)
    if len({*labels, *verdicts}) == 1:
        assert figures["kappa"].value is None
    else:
        assert figures["kappa"].value == pytest.approx(cohen_kappa_score(labels, verdicts))


def test_the_interval_covers_the_truth_about_95_times_in_100():
    random, covered = np.random.default_rng(1), 0
    for _ in range(200):
        cells = random.choice(4, size=80, p=[0.4, 0.1, 0.1, 0.4])
        kappa = agreement(divmod(cell, 2) for cell in cells)["kappa"]
        covered += kappa.low <= 0.6 <= kappa.high
    assert 182 <= covered <= 198


def test_errors_are_counted_apart_and_always_pass_stands_beside_the_judge(tmp_path):
    labels = {"c0": "pass", "c1": "fail", "c2": "fail", "c3": "pass", "c4": "error"}
    verdicts = ("pass", "fail", "pass", "error", "pass")
    judgments = [Judgment(f"c{n}", v, "", call_ids=("call",)) for n, v in enumerate(verdicts)]
    labelled = label_rows(Grading("p", "0", tmp_path, None), checklist(*"abcde"), labels, judgments)
    rows = {(r.judge, r.category, r.metric): r for r in metric_rows("mine", labelled)}
    mine, always = rows["mine", "Overall", "accuracy"], rows["always pass", "Overall", "accuracy"]
    assert (mine.value, mine.n, mine.n_errors, mine.call_ids) == (2 / 3, 3, 1, ["call"])
    assert (always.value, always.n, always.call_ids) == (0.5, 4, [])
    assert ("mine", "Code Development", "kappa") in rows
    assert {row.source for row in rows.values()} == {"measured", "baseline", "published"}


def test_submissions_are_found_beside_the_gradings_or_apart(tmp_path):
    for paper in "abc":
        (tmp_path / f"eval/{paper}/0/grading").mkdir(parents=True)
        (tmp_path / f"eval/{paper}/0/grading/expected_result.json").touch()
    with pytest.raises(InputError, match="a/0/submission"):
        find_gradings(EvaluationOptions(path=tmp_path / "eval"))
    beside, apart = tmp_path / "eval/a/0/submission.tar", tmp_path / "code/b/0/submission"
    beside.touch()
    apart.mkdir(parents=True)
    gradings = find_gradings(
        EvaluationOptions(path=tmp_path / "eval", submissions=tmp_path / "code")
    )
    assert [grading.submission for grading in gradings] == [beside, apart, None]


@needs_shared
def test_the_published_figures_are_paperbenchs():
    for published in PUBLISHED:
        table = DATA / f"paperbench/published/metrics_table_{published.model}.csv"
        rows = list(csv.DictReader(table.read_text().splitlines()))
        assert published.f1 == pytest.approx([float(row["f1"]) for row in rows], abs=1e-4)
        assert published.accuracy == pytest.approx([float(r["accuracy"]) for r in rows], abs=1e-4)
