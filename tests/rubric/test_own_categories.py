"""Categories of the user's own in files, and labels that name none."""

import json

import pytest

from rubric_assets.errors import InputError
from rubric_assets.judging.evidence.query import query_for
from rubric_assets.rubric.own_categories import OwnCategory, sorted_into
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import code_only
from rubric_assets.rubric.writing import write_rubric

OWN = (OwnCategory("Method", "code"), OwnCategory("Write-up", "writing"))
SHEET = "criterion,points,{}\nIt restarts.,3,METHOD\nIt says why.,1,write up\n"
FILES = {
    "category.csv": SHEET.format("Category"),
    "kind.csv": SHEET.format("kind"),
    "headings.md": "## Method\n- It restarts. (3 points)\n## Write-up\n- It says why. (1 point)\n",
    "marks.md": "- It restarts. (importance: 3, Method)\n- It says why. (importance: 1, Write-up)",
    "groups.json": json.dumps(
        [
            {"name": "Method", "criteria": [{"text": "It restarts.", "points": 3}]},
            {"name": "Write-up", "criteria": [{"text": "It says why.", "points": 1}]},
        ]
    ),
}


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize("name", FILES)
def test_a_label_decides_the_category_and_the_evidence(tmp_path, caplog, name):
    rubric = read_rubric(saved(tmp_path, name, FILES[name]), OWN)
    assert [(c.category, query_for(c).need) for c in rubric.criteria] == [
        ("Method", "code"),
        ("Write-up", "writing"),
    ]
    assert [c.text for c in code_only(rubric).criteria] == ["It restarts."]
    assert not caplog.text


@pytest.mark.parametrize("suffix", [".json", ".yaml", ".csv", ".xlsx", ".md"])
def test_a_written_file_keeps_them_without_a_spec(tmp_path, suffix):
    rubric = read_rubric(saved(tmp_path, "in.csv", FILES["category.csv"]), OWN)
    write_rubric(rubric, tmp_path / f"out{suffix}")
    assert read_rubric(tmp_path / f"out{suffix}") == rubric


def test_an_unknown_label_is_named_also_after_converting(tmp_path, rubrics, caplog):
    path = saved(tmp_path, "in.csv", FILES["category.csv"])
    said = "'METHOD' (1), 'write up' (1)"
    assert said in rubrics("validate", path).stdout
    write_rubric(read_rubric(path), tmp_path / "out.json")
    assert said in caplog.text and "2 of 2 count as Code Development" in caplog.text
    assert said in rubrics("validate", "out.json").stdout


def test_a_plan_is_not_code_unless_the_spec_is_version_1(tmp_path):
    items = [{"criteria": "The agent lists steps.", "score": 2, "type": "Plan Writing"}]
    path = saved(tmp_path, "nlpcc.json", json.dumps(items))
    assert read_rubric(path, ()).criteria[0].category == "Code Development"
    assert read_rubric(path).criteria[0].category == "Plan Writing"
    with pytest.raises(InputError, match="no code-only score"):
        code_only(read_rubric(path))
    write_rubric(read_rubric(path), tmp_path / "back.json", "nlpcc")
    assert json.loads((tmp_path / "back.json").read_text())[0]["type"] == "Plan Writing"


def test_a_guess_takes_an_own_category_only_if_no_other_would_fit(tmp_path):
    rubric = read_rubric(saved(tmp_path, "plain.txt", "The code restarts.\n"))
    (guessed,) = sorted_into(rubric, OWN).criteria
    assert (guessed.category, guessed.category_inferred) == ("Method", True)
    two = (*OWN, OwnCategory("Data", "code"))
    assert sorted_into(rubric, two).criteria[0].category == "Code Development"


def test_unknown_evidence_is_refused(tmp_path):
    path = saved(tmp_path, "r.csv", "text,points,category,category_evidence\nA,1,Method,vibes\n")
    with pytest.raises(InputError, match="row 2: category_evidence must be code, execution"):
        read_rubric(path)
