import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus.notebooks import notebook_text
from rubric_assets.judging.evidence.entries import read_entries
from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.judging.evidence.passages import PASSAGE_CHARS, cut
from rubric_assets.judging.evidence.words import terms

LINES = st.sampled_from(
    [
        "",
        "def f(x):",
        "    return x",
        "class A:",
        "# %% [output]",
        "}",
        "\x0c",
        "é = '\u2028'",
        "y" * 400,
    ]
)


@given(st.lists(LINES, max_size=80), st.sampled_from(["a.py", "a.cpp", "a.md", "a.log", "a.ipynb"]))
def test_passages_are_exact_lines_and_cover_each_line_with_text_once(lines, path):
    passages = cut(path, "\n".join(lines))
    covered = [n for p in passages for n in range(p.start_line, p.end_line + 1)]
    assert covered == sorted(set(covered))
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= set(covered)
    for passage in passages:
        assert passage.text == "\n".join(lines[passage.start_line - 1 : passage.end_line])
        assert len(passage.text) <= PASSAGE_CHARS


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [
        ("a.py", "@jit\ndef {}(x):", ""),
        ("a.cpp", "// Why.\nstatic double {}(double x) {{", "}"),
        ("a.R", "{} <- function(x) {{", "}"),
        ("a.jl", "function {}(x)", "end"),
        ("a.rs", "pub fn {}(x: f64) -> f64 {{", "}"),
    ],
)
def test_a_function_is_one_passage(path, opening, closing):
    body = ["    total = total + weight * sample"] * 12
    functions = ["\n".join([opening.format(n), *body, closing]).strip() for n in ("aa", "bb", "cc")]
    entries = read_entries(path, "\n\n".join(functions))
    assert [entry.passage.text for entry in entries] == functions
    assert [entry.defines for entry in entries] == [["aa"], ["bb"], ["cc"]]


def test_the_rest_of_a_long_method_knows_where_it_is():
    text = "class Agent:\n    def train(self):\n" + "        self.steps = self.steps + 1\n" * 60
    assert cut("a.py", text)[-1].scope == ("Agent", "train")


def test_a_notebook_is_code_prose_and_output():
    cells = [
        {"cell_type": "markdown", "source": "All is done."},
        {"cell_type": "code", "source": "fit()", "outputs": [{"text": "accuracy 0.9"}]},
    ]
    passages = cut("a.ipynb", notebook_text(json.dumps({"cells": cells})))
    assert [passage.kind for passage in passages] == ["prose", "code", "output"]


def test_a_long_log_keeps_its_ends_and_what_is_new():
    lines = [f"step {n} loss 0.{n}" for n in range(40_000)]
    lines[300] = "validation perplexity 12.5"
    lines[-1] = "final accuracy 0.93"
    passages = [entry.passage for entry in read_entries("train.log", "\n".join(lines))]
    assert len(passages) < 10
    assert all(any(lines[n] in p.text for p in passages) for n in (0, 300, -1))
    assert all(p.text == "\n".join(lines[p.start_line - 1 : p.end_line]) for p in passages)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("README", "prose"),
        ("ReadMe.TXT", "prose"),
        ("requirements.txt", "config"),
        ("configs/eval_metrics.yaml", "config"),
        ("results/table1.json", "output"),
        ("results/plot.py", "code"),
        ("slurm-12.out", "output"),
        ("Makefile", "code"),
    ],
)
def test_kinds(path, kind):
    assert kind_of(path) == kind


def test_identifiers_match_the_words_of_a_criterion():
    assert set(terms("Learning rates")) <= set(terms("self.learningRate = lr"))
    assert set(terms("HalfCheetah")) & set(terms("env = 'halfcheetah'"))
