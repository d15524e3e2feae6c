from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.review.merging import merge
from rubric_assets.review.opinions import Opinion, by_criterion, contexts
from rubric_assets.review.stored import ReviewedVerdict, ReviewedVerdicts
from rubric_assets.rubric.model import Rubric
from tests.rubric.strategies import KINDS, checklist, tree

CODE = KINDS[0]
BASE = checklist("importance", [(f"text {n}", 3, CODE) for n in range(6)])
EDITS = st.dictionaries(st.integers(0, 5), st.sampled_from([None, 1, 5]))


def with_edits(edits):
    """By position, a new weight; None deletes."""
    rows = ((c, edits.get(n, c.weight)) for n, c in enumerate(BASE.criteria))
    return Rubric(tuple(replace(c, weight=weight) for c, weight in rows if weight))


@given(EDITS, EDITS)
def test_every_edit_is_kept_or_named_as_a_conflict(first, second):
    merged, conflicts = merge(BASE, with_edits(first), with_edits(second))
    assert set(merged.criteria) == set(with_edits(first | second).criteria)
    assert set(conflicts) == {f"c{n + 1}" for n in first if second.get(n, first[n]) != first[n]}


def test_a_verdict_stays_under_its_own_branch():
    def rubric(*branches):
        return tree(("root", 1, [(name, 1, [("It is trained.", 1, CODE)]) for name in branches]))

    before = rubric("Hopper", "Walker")
    walker = before.criteria[1]
    said = ReviewedVerdict(
        "p/reference", "a", "h", walker.id, walker.text, "fail", "", contexts(before)[walker.id]
    )
    opinions = [Opinion(ReviewedVerdicts(source="s", verdicts=[]), said)]
    longer = rubric("Ant", "Hopper", "Walker")
    assert list(by_criterion(opinions, longer)) == [longer.criteria[2].id]
    assert by_criterion(opinions, rubric("Ant", "Hopper")) == {}
