import pytest

from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.validation import CriterionError, validate


@pytest.mark.parametrize(
    ("rows", "faults"),
    [
        ("k7,It trains,9", ("importance",)),
        ("k7,,3", ("empty",)),
        ("k7,,3\nk8,It trains,0", ("empty", "importance")),
    ],
)
def test_a_refusal_names_the_criterion_and_its_fault(tmp_path, rows, faults):
    (tmp_path / "r.csv").write_text(f"id,text,importance\n{rows}\n")
    with pytest.raises(CriterionError, match="criterion k7") as caught:
        read_rubric(tmp_path / "r.csv")
    assert (caught.value.fault, caught.value.faults) == (faults[0], faults)


def test_a_repeated_id_is_a_fault_of_the_schema():
    with pytest.raises(CriterionError, match="'a' is used 2 times") as caught:
        validate(Rubric((Criterion("a", "One", 1), Criterion("a", "Two", 1))), "r")
    assert caught.value.fault == "schema"
