"""Random rubrics, and the plainest possible way to score them."""

from itertools import count, repeat

from hypothesis import strategies as st

from rubric_assets.rubric.model import Branch, Criterion, Rubric

KINDS = ["Code Development", "Code Execution", "Result Analysis"]
AWKWARD = [
    *("=SUM(A1:A9)", "+1 is added", "-x is used", "@cmd", "'=quoted", "no", "null", "1.10", "12"),
    *(
        "a, b; c\td | e",
        'say "so"',
        "two\nlines",
        "α ≤ β 模型",
        r"$\frac{a}{b}$",
        "# not a heading",
    ),
    *(
        "<script>alert(1)</script>",
        "&lt; <br> &amp;",
        "see Equation (4)",
        "[x] box",
        "x (weight: 9)",
    ),
    *("id: 7", "Total", "text", "1. first", "<!-- c -->"),
]
texts = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cc", "Cs", "Cn"], exclude_characters="\xa0"),
    min_size=1,
    max_size=20,
).map(str.strip).filter(bool)
_WEIGHTS = {
    "importance": st.integers(1, 5),
    "points": st.integers(-10, 10),
    "weights": st.sampled_from([0, 1, 2, 0.1, 2.5, 1e-7, 40]),
}
_leaves = st.tuples(texts, st.integers(0, 4), st.sampled_from(KINDS))
# A node is (text, weight, category) for a leaf, and (text, weight, children) for a branch.
_nodes = st.recursive(
    _leaves,
    lambda inner: st.tuples(texts, st.integers(0, 4), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


def tree(root):
    ids = count()

    def leaves(node, ancestors):
        text, weight, rest = node
        if isinstance(rest, str):
            return [Criterion(f"n{next(ids)}", text, weight, rest, ancestors=ancestors)]
        path = (*ancestors, Branch(f"n{next(ids)}", text, weight))
        return [leaf for child in rest for leaf in leaves(child, path)]

    return Rubric(tuple(leaves(root, ())), "tree")


def weighted_mean(node, marks):
    """PaperBench's rule, taking each leaf's mark from the iterator `marks`."""
    if isinstance(node[2], str):
        return next(marks)
    earned = [child[1] * weighted_mean(child, marks) for child in node[2]]
    total = sum(child[1] for child in node[2])
    return sum(earned) / total if total else 0


def checklist(scale, items):
    return Rubric(tuple(Criterion(f"c{n}", *item) for n, item in enumerate(items, 1)), scale)


def _checklists(scale):
    items = st.lists(
        st.tuples(texts, _WEIGHTS[scale], st.sampled_from(KINDS)), min_size=1, max_size=6
    )
    return items.filter(lambda each: any(item[1] > 0 for item in each)).map(
        lambda each: checklist(scale, each)
    )


scorable_nodes = _nodes.filter(
    lambda root: weighted_mean(root, repeat(1)) > 0 and (root[1] or isinstance(root[2], list))
)
any_rubric = st.one_of(scorable_nodes.map(tree), *map(_checklists, _WEIGHTS))


@st.composite
def graded(draw):
    rubric = draw(any_rubric)
    verdict = st.sampled_from(["pass", "fail", "error"])
    return rubric, {criterion.id: draw(verdict) for criterion in rubric.criteria}
