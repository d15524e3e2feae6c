import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from rubric_assets.measures import measure
from rubric_assets.measures.semantic import Matching
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.unrelated import unrelated_rows
from rubric_assets.rubric.model import Branch, Criterion, Rubric
from tests.support.embedder import WordEmbedder


def checklist(*texts, weights=None, scale="importance"):
    weights = weights or [3] * len(texts)
    pairs = enumerate(zip(texts, weights, strict=True))
    return Rubric(tuple(Criterion(str(i), text, weight) for i, (text, weight) in pairs), scale)


OURS = checklist("aa bb", "cc dd ee", "cc dd ff", "gg hh ii jj", "zz")
THEIRS = checklist("aa bb", "cc dd", "gg hh ii", "gg hh jj", "yy", "xx", weights=[5, 4, 3, 2, 1, 1])


def test_a_worked_example():
    assert measure("cosines", Matching(OURS, THEIRS, WordEmbedder()).overlap(0.7)) == pytest.approx(
        {
            "precision": 4 / 5,
            "recall": 4 / 6,
            "f1": 8 / 11,
            "weighted_recall": 14 / 16,
            "one_to_one_precision": 3 / 5,
            "one_to_one_recall": 3 / 6,
            "one_to_one_f1": 6 / 11,
        }
    )


def test_labels_of_the_worked_example():
    assert [match.label for match in Matching(OURS, THEIRS, WordEmbedder()).matches(0.7)] == [
        *("matched", "split", "split", "merged", "extra"),
        *("matched", "split", "merged", "merged", "missed", "missed"),
    ]


def test_a_rubric_with_repeats_matches_itself_even_at_threshold_one():
    rubric = checklist("aa bb cc", "aa bb cc", "dd ee ff gg hh ii jj")
    matching = Matching(rubric, rubric, WordEmbedder())
    assert set(measure("cosines", matching.overlap(1.0)).values()) == {1.0}
    assert {match.label for match in matching.matches(1.0)} == {"matched"}


def test_nothing_in_common_scores_zero():
    scores = measure(
        "cosines", Matching(checklist("aa"), checklist("bb"), WordEmbedder()).overlap(0.7)
    )
    assert set(scores.values()) == {0.0}


def test_recall_is_weighted_by_exact_shares_and_by_the_size_of_penalties():
    root = Branch("root", "", 1)
    deep = (root, Branch("part", "", 1))
    leaves = [("aa", (root,)), ("bb", deep), ("cc", deep)]
    tree = Rubric(tuple(Criterion(t, t, 1, ancestors=above) for t, above in leaves), "tree")
    points = checklist("aa", "bb", weights=[6, -2], scale="points")
    for reference in (tree, points):
        scores = measure(
            "cosines", Matching(checklist("bb"), reference, WordEmbedder()).overlap(0.7)
        )
        assert scores["weighted_recall"] == pytest.approx(0.25)


texts = st.lists(
    st.sets(st.sampled_from(["aa", "bb", "cc", "dd"]), min_size=1).map(" ".join),
    min_size=1,
    max_size=7,
)


@given(texts, texts)
def test_the_pairing_is_the_largest_and_labels_agree_with_it(ours, theirs):
    embedder = WordEmbedder()
    close = embedder.embed(ours) @ embedder.embed(theirs).T >= 0.7
    largest = np.count_nonzero(maximum_bipartite_matching(csr_array(close)) >= 0)
    matching = Matching(checklist(*ours), checklist(*theirs), embedder)
    assert measure("cosines", matching.overlap(0.7))["one_to_one_precision"] == pytest.approx(
        largest / len(ours)
    )
    labels = Counter((match.side, match.label) for match in matching.matches(0.7))
    assert labels["rubric", "extra"] == (~close.any(axis=1)).sum()
    assert labels["reference", "missed"] == (~close.any(axis=0)).sum()
    assert labels["rubric", "matched"] == labels["reference", "matched"]
    assert labels["rubric", "split"] >= 2 * labels["reference", "split"]
    assert labels["reference", "merged"] >= 2 * labels["rubric", "merged"]


@pytest.mark.parametrize(
    ("thresholds", "headline"), [([0.9, 0.8, 0.7], 0.7), ([0.6, 0.4, 0.5], 0.5), ([0.5, 0.5], 0.5)]
)
def test_the_headline_threshold(thresholds, headline):
    assert MetricOptions(thresholds=thresholds).headline_threshold == headline


@pytest.mark.parametrize("thresholds", [[], [70], [0], [float("nan")]])
def test_impossible_thresholds_are_refused(thresholds):
    with pytest.raises(ValueError, match="thresholds"):
        MetricOptions(thresholds=thresholds)


@pytest.fixture
def compare(rubrics, tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    for name, rubric in (("ours.json", OURS), ("theirs.json", THEIRS)):
        criteria = [{"text": c.text, "importance": c.weight} for c in rubric.criteria]
        (tmp_path / name).write_text(json.dumps({"criteria": criteria}))
    return lambda *options: rubrics("compare", "ours.json", "theirs.json", *options)


def test_compare_prints_the_metrics(compare):
    result = json.loads(compare("--json").stdout)
    rouge = (1 + 0.8 + 0.8 + 6 / 7 + 0) / 5
    assert [result[name] for name in ("rouge1", "rougeL", "precision", "recall", "f1")] == (
        pytest.approx([rouge, rouge, 4 / 5, 4 / 6, 8 / 11])
    )
    assert json.loads(compare("--json", "--threshold", 0.9).stdout)["precision"] == 1 / 5
    assert "missed" in compare("--matches").stdout


@pytest.mark.parametrize("threshold", ["70", "nan", "0"])
def test_compare_refuses_a_threshold_that_is_no_cosine(compare, threshold):
    result = compare("--threshold", threshold)
    assert result.exit_code != 0
    assert "--threshold" in result.stderr


def test_an_unrelated_rubric_is_the_next_papers_reference():
    references = {"p": checklist("aa", "bb"), "q": checklist("aa", "cc", "dd", "ee")}
    found = {row.metric: row for row in unrelated_rows(references, WordEmbedder(), 0.7)}
    assert (found["recall"].mean, found["f1"].mean) == pytest.approx((3 / 8, 1 / 3))
    assert unrelated_rows({"p": references["p"]}, WordEmbedder(), 0.7) == []
