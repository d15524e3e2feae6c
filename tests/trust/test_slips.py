"""A sign, an order, a term or a mask: each against the line that a person would write."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.trust.variants.deriving import derive_variants

PAPER = Paper("p", "P", (Section("Method", "The damped update lowers the loss."),))
SLIPS = ("flip_sign", "swap_order", "drop_term", "drop_mask")


def program(body):
    lines = "\n".join(f"    {line}" for line in body.splitlines())
    return f"import torch as th\ndef damped_update(a, b, c):\n{lines}\n\n\nprint(damped_update())\n"


def damaged(kind, files):
    repository = Repository("r", files)
    made = derive_variants(repository, PAPER, rungs=0, kinds=[kind]).made
    return [variant.of(repository).files for variant in made]


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("flip_sign", "return a - b * c  # é", "return a + b * c  # é"),
        ("flip_sign", "return exp(-a)", "return exp(a)"),
        ("flip_sign", "return c * -(a + 1)", "return c * (a + 1)"),
        ("drop_term", "loss = a + 0.1 * b", "loss = a"),
        ("drop_term", "return (a + b * c) / 2", "return (a) / 2"),
        ("swap_order", "return a @ b", "return b @ a"),
        ("swap_order", "return a * b / c", "return c / (a * b)"),
        ("swap_order", "a = norm(a)\na = relu(a)", "a = relu(a)\na = norm(a)"),
        ("drop_mask", "return (a * c.mask).sum()", "return (a).sum()"),
        ("drop_mask", "return c - (a - b) * mask", "return c - (a - b)"),
        ("drop_mask", "return a.masked_fill(b, 0)", "return a"),
        ("drop_mask", "return c * th.clip(a - b, 0, 1)", "return c * (a - b)"),
        ("drop_mask", "return th.exp(a).clamp(max=1)", "return th.exp(a)"),
        ("flip_sign", "return-a", "return a"),
    ],
)
def test_one_line_changes_and_no_other(kind, before, after):
    assert damaged(kind, {"run.py": program(before)}) == [{"run.py": program(after)}]


@pytest.mark.parametrize("kind", SLIPS)
@pytest.mark.parametrize(
    "body",
    [
        "return a[b + 2 * c]",
        "return a.sum(dim=-1)",
        "return a * 2 + 1e-8",
        "return a / 'results'",
        "return [a] * 2 + b",
        "print(a + b * c)",
        "return f'{a / b}'",
        "return a.view(b + 2 * c)",
        "start_idx = a + b * c",
        "return a / a",
        "return Path(a) / b",
        "return a.output / a.name",
        "return self.clip(a, b)",
        "return a.clip(b)",
        pytest.param("return " + " + ".join(["a * b"] * 400), id="a generated sum"),
    ],
)
def test_indices_messages_and_epsilons_are_no_part_of_a_method(kind, body):
    assert damaged(kind, {"run.py": program(body)}) == []


def test_the_sign_of_fresh_noise_is_no_harm():
    assert damaged("flip_sign", {"run.py": program("return a + b * torch.randn_like(a)")}) == []


def test_a_copy_of_the_function_does_not_stay_right():
    files = dict.fromkeys(["run.py", "again.py"], program("return a - b * c"))
    assert damaged("flip_sign", files) == [dict.fromkeys(files, program("return a + b * c"))]


FORMULAS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
    max_leaves=5,
)


@settings(max_examples=40)
@given(FORMULAS, st.sampled_from(SLIPS))
def test_a_changed_formula_parses_and_differs(formula, kind):
    text = program(f"return {formula}")
    for files in damaged(kind, {"run.py": text}):
        assert ast.dump(ast.parse(files["run.py"])) != ast.dump(ast.parse(text))
