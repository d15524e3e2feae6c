import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.statements import roles
from rubric_assets.rubric.model import Branch, Criterion, Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.trust.lint import lint, lint_rows
from rubric_assets.trust.lint_numbers import PaperNumbers
from tests.support.embedder import WordEmbedder

DEMO = Path(__file__).parents[2] / "specs" / "demo" / "papers"
PAPER = Paper(
    "p",
    "Pruning",
    (
        Section("1. Method", "We prune the smallest weights.\n\nFigure 1. Overview of the method."),
        Section("2. Setup", "We train with Adam at a learning rate of 0.001 for 30 epochs."),
        Section(
            "3. Results",
            "Pruned networks keep their accuracy on every dataset that we tried, at any sparsity."
            "\n\nTable 1. Accuracy after pruning.\n\nFigure 2. Latency against sparsity.",
        ),
    ),
    addendum="The batch size is 256.",
)


def checklist(*texts, weight=3, category="Code Development"):
    return Rubric(tuple(Criterion(f"c{n}", text, weight, category) for n, text in enumerate(texts)))


def found(rubric, *kinds):
    findings = lint(PAPER, rubric, WordEmbedder()).findings
    return [(f.criterion_id, f.subject) for f in findings if f.kind.startswith(kinds)]


@pytest.mark.parametrize(
    ("first", "second", "repeats"),
    [
        ("The smallest weights are pruned.", "the smallest weights are pruned", True),
        (
            "The code prunes all the smallest weights.",
            "The code correctly prunes all the smallest weights.",
            True,
        ),
        (
            "The pruned network is scored by accuracy on the training set.",
            "The pruned network is scored by accuracy on the test set.",
            False,
        ),
        (
            "On every dataset Adam is faster than SGD.",
            "On every dataset SGD is faster than Adam.",
            False,
        ),
        (
            "The weights of the last layer are pruned.",
            "The weights of the last layer are not pruned.",
            False,
        ),
    ],
)
def test_repeats(first, second, repeats):
    assert found(checklist(first, second), "repeated") == ([("c1", "c0")] if repeats else [])


def test_a_rephrased_criterion_is_a_repeat():
    rubric = checklist(
        "The smallest weights of the last layer are pruned.",
        "Of the last layer, the smallest weights are all pruned.",
    )
    assert found(rubric, "repeated") == [("c1", "c0")]


def test_the_same_leaf_under_another_parent_is_no_repeat():
    leaves = tuple(
        Criterion(n, "It is trained.", 1, ancestors=(Branch(n * 2, n, 1),)) for n in "ab"
    )
    assert found(Rubric(leaves, "tree"), "repeated") == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The code loads the data, trains the network, and plots the accuracy.", "bundled"),
        ("The code implements pruning and reports the accuracy.", "bundled"),
        ("Implement pruning, train the network, and evaluate it on the test set.", "bundled"),
        ("The data is loaded; the network is trained; the accuracy is reported.", "bundled"),
        ("The code is clean and well documented.", "unverifiable"),
        ("The authors understand the method.", "unverifiable"),
        ("The implementation is correct.", "unverifiable"),
        ("Accuracy and latency are reported for the train and test splits.", None),
        ("The code computes the mask and applies it to the weights.", None),
    ],
)
def test_wording(text, kind):
    assert [f.kind for f in lint(None, checklist(text), WordEmbedder()).findings] == (
        [kind] if kind else []
    )


def test_numbers_and_tables_that_the_paper_lacks():
    rubric = checklist("Adam runs for 45 epochs at 1e-3.", "Batches of 256.", "It matches Table 7.")
    assert found(rubric, "unsupported") == [("c0", "45"), ("c2", "Table 7")]


@pytest.mark.parametrize(
    ("paper", "criterion", "missing"),
    [
        (r"$3 \times 10^{-4}$", "a rate of 0.0003", []),
        (r"$3 \times 10^{-4}$", "a rate of 3e-5", ["3e-5"]),
        (r"$1 \mathrm{e}-4$", "a rate of 0.0001", []),
        ("10k steps", "10,000 steps", []),
        ("10 steps", "10,000 steps", ["10,000"]),
        (r"$\mathbf{2 3 . 7}$", "scores 23.7", []),
        ("a share of 0.25", "25% of them", []),
        ("five seeds", "5 seeds", []),
        ("scores 81.3", "about 81, within 2%", []),
        ("scores 81.3", "scores 81.4", ["81.4"]),
        ("scores", "CIFAR-100 as in Section 4.2", []),
    ],
)
def test_numbers_are_compared_by_value(paper, criterion, missing):
    assert PaperNumbers(paper).missing(criterion) == missing


@given(st.text(alphabet="0123456789.,e-+%k ^x$", max_size=30))
def test_a_text_supports_its_own_numbers(text):
    assert PaperNumbers(text).missing(text) == []


def test_code_does_not_cover_results_and_a_diagram_needs_no_cover():
    gaps = found(checklist("Code computes the accuracy after pruning."), "uncovered")
    assert [subject for _, subject in gaps] == ["Table 1", "Figure 2", "3. Results"]


def test_naming_an_exhibit_covers_it():
    rubric = checklist("Outputs agree with Tab. 1 and Figs. 1 and 2.", category="Result Analysis")
    assert found(rubric, "uncovered") == []


def test_weight_on_code_and_at_the_top():
    texts = ("Weights are pruned.", "Adam is used.", "Masks are saved.", "Layers are wide.")
    assert len(found(checklist(*texts, weight=5), "code_heavy", "top_heavy")) == 2
    assert found(checklist(*texts, category="Result Analysis"), "code_heavy", "top_heavy") == []


def test_each_criterion_links_to_its_passage():
    rubric = checklist("Adam is the optimizer.", "The smallest weights go.", "Batch size 256.")
    rows = lint_rows(PAPER, "p/direct", rubric, WordEmbedder())
    headings = [row.heading for row in rows if row.table == "criterion_sources"]
    assert headings == ["2. Setup", "1. Method", "Addendum"]


def test_sections_take_roles_from_their_headings_and_places():
    headings = [
        "Abstract",
        "1 Introduction",
        "2 Our Way",
        "2.1 Analysis",
        "3 Experiments",
        "3.1 Datasets",
        "3.2 Vision",
        "4 Conclusion",
        "A Extra Results",
    ]
    paper = Paper("p", "T", tuple(Section(heading, "") for heading in headings))
    assert [role for _, role in roles(paper)] == [
        "summary",
        "background",
        "method",
        "method",
        "results",
        "setup",
        "results",
        "summary",
        "appendix",
    ]


@pytest.mark.parametrize("folder", sorted(DEMO.iterdir()), ids=lambda folder: folder.name)
def test_the_demo_references_are_clean(folder):
    assert (
        lint(read_paper(folder), read_rubric(folder / "rubric.json"), WordEmbedder()).findings == []
    )


def test_the_command_holds_a_rubric_against_a_paper(rubrics, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    rubric, paper = DEMO / "momentum-restart" / "rubric.json", DEMO / "optimistic-bandit"
    document = json.loads(rubrics("lint", rubric, "--paper", paper, "--json").stdout)
    assert "0.999" in [finding["subject"] for finding in document["findings"]]
    assert len(document["sources"]) == 9
    assert "Findings: 0" in rubrics("lint", rubric).stdout
