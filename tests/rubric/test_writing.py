import csv
import json

import pytest
from hypothesis import given, settings
from openpyxl import load_workbook

from rubric_assets.errors import InputError
from rubric_assets.rubric.reading import read_graded, read_rubric
from rubric_assets.rubric.scoring import score, shares
from rubric_assets.rubric.writing import FORMATS, write_rubric
from tests.rubric.strategies import AWKWARD, KINDS, checklist, graded, tree

OWN = ["json", "yaml", "csv", "tsv", "xlsx", "markdown"]
AWKWARD_RUBRIC = checklist("importance", [(text, 3, KINDS[0]) for text in AWKWARD])


def written(folder, rubric, format, verdicts=None):
    path = folder / f"rubric{FORMATS[format][0]}"
    write_rubric(rubric, path, format, verdicts)
    return path


@pytest.mark.parametrize("format", OWN)
@settings(max_examples=30)
@given(case=graded())
def test_our_formats_keep_everything(tmp_path_factory, format, case):
    rubric, verdicts = case
    back, marks = read_graded(written(tmp_path_factory.getbasetemp(), rubric, format, verdicts))
    assert (back.criteria, marks) == (rubric.criteria, verdicts)
    assert score(back, marks) == score(rubric, verdicts)


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {*OWN, "rubricbench"}))
@given(case=graded())
def test_other_formats_keep_the_score_or_refuse(tmp_path_factory, format, case):
    rubric, verdicts = case
    try:
        path = written(tmp_path_factory.getbasetemp(), rubric, format, verdicts)
    except InputError:
        has_penalty = min(shares(rubric).values()) < 0
        loses_weight = sum(map(abs, shares(rubric).values())) < 1 - 1e-9
        assert {"paperbench": has_penalty, "nlpcc": rubric.scale != "importance"}.get(
            format, loses_weight or format == "profbench"
        )
        return
    for errors in ("fail", "exclude"):
        expected = score(rubric, verdicts, errors).value
        assert score(*read_graded(path), errors).value == pytest.approx(expected)


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_text_survives(tmp_path, format):
    back = read_rubric(written(tmp_path, AWKWARD_RUBRIC, format))
    assert [c.text.split() for c in back.criteria] == [text.split() for text in AWKWARD]


def test_no_cell_is_a_formula_and_no_markdown_is_html(tmp_path):
    sheet = load_workbook(written(tmp_path, AWKWARD_RUBRIC, "xlsx")).active
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    with written(tmp_path, AWKWARD_RUBRIC, "csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]
    assert "<script" not in written(tmp_path, AWKWARD_RUBRIC, "markdown").read_text()


def test_weights_are_scaled_to_fit_where_that_keeps_the_score(tmp_path):
    rubric = tree(("r", 1, [("a", 1, KINDS[0]), ("x", 1, [("b", 7, KINDS[0])] * 2)]))
    items = json.loads(written(tmp_path, rubric, "profbench").read_text())["rubrics"]
    assert [item["criterion_weight"] for item in items] == ["Minor", "Additional", "Additional"]


@pytest.mark.parametrize("format", ["nlpcc", "profbench", "rubricbench"])
def test_a_format_that_would_change_the_score_is_not_written(tmp_path, format):
    with pytest.raises(InputError, match="score would change"):
        written(tmp_path, checklist("weights", [("a", 1), ("b", 7)]), format)
    assert not list(tmp_path.iterdir())


def test_a_checklist_becomes_a_tree_with_the_fields_that_paperbench_loads(tmp_path):
    rubric = checklist("importance", [("a", 5), ("b", 3, "Result Analysis")])
    root = json.loads(written(tmp_path, rubric, "paperbench", {"c1": "pass"}).read_text())
    assert (root["task_category"], root["score"]) == (None, 0.625)
    assert root["sub_tasks"][1] == {
        "id": "c2",
        "requirements": "b",
        "weight": 3,
        "sub_tasks": [],
        "task_category": "Result Analysis",
        "finegrained_task_category": None,
        "score": 0,
        "valid_score": False,
        "explanation": "",
    }


def test_convert_condenses_and_never_overwrites_its_source(tmp_path, rubrics):
    source = written(tmp_path, AWKWARD_RUBRIC, "json")
    assert rubrics("convert", source, "short.md", "--condense", 4).exit_code == 0
    assert len(read_rubric(tmp_path / "short.md").criteria) == 4
    assert "being converted" in rubrics("convert", source, "rubric.json", "--condense", 4).stderr
    assert "must end in" in rubrics("convert", source, "x.csv", "--format", "paperbench").stderr
    assert read_rubric(source) == AWKWARD_RUBRIC
