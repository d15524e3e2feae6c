import csv
import json
from dataclasses import replace

import pytest
from openpyxl import Workbook, load_workbook

from rubric_assets.project import Project
from rubric_assets.review.opinions import by_criterion, opinions_in, standing
from rubric_assets.review.stored import reviewed_rubrics, reviewed_verdicts
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow
from rubric_assets.warehouse.tables.written import RubricRow
from tests.rubric.strategies import KINDS, checklist, tree

CODE = KINDS[0]
FLAT, TREE = "p/direct/m/0", "p/reference"
RUBRICS = {
    FLAT: checklist(
        "importance", [("=α is set ", 5, CODE), ("a\r\nb\x08", 3, CODE), ("c", 1, CODE)]
    ),
    TREE: tree(("root ", 1, [(" x\t", 1 / 3, [("a", 1, CODE)]), ("y ", 2, [("b", 1, CODE)] * 2)])),
}


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    of = {"paper": "p", "rubric_id": FLAT, "candidate": "agent"}
    sizes = {"n_files": 1, "n_skipped": 0}
    rows = [
        CandidateRow(
            paper="p", candidate="agent", system="s", synthetic=False, content_hash="h", **sizes
        ),
        CitationRow(
            **of, criterion_id="c1", path="a.py", start_line=1, end_line=2, quote="q", holds=True
        ),
    ]
    for id_, verdict in {"c1": "pass", "c2": "fail", "c3": "error"}.items():
        rows.append(
            JudgmentRow(**of, criterion_id=id_, verdict=verdict, reasoning="=why", call_ids=[])
        )
    for id_, rubric in RUBRICS.items():
        made = {
            "setting": "s",
            "model": "m",
            "origin": "generated",
            "content_hash": rubric_digest(rubric),
            "call_ids": [],
        }
        rows.append(RubricRow(paper="p", rubric_id=id_, scale=rubric.scale, n_criteria=3, **made))
        rows += criterion_rows("p", id_, rubric)
    path = tmp_path_factory.mktemp("warehouse") / "results.duckdb"
    build_database(path, [("study", row) for row in rows])
    return path


@pytest.fixture
def project(tmp_path, database):
    project = Project(tmp_path)
    project.warehouse.mkdir()
    project.database.symlink_to(database)
    return project


@pytest.fixture
def export(project, rubrics):
    def rows(*arguments):
        assert rubrics("review", "export", "study", *arguments, "--out", "out.csv").exit_code == 0
        with (project.root / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return rows


@pytest.fixture
def send_back(project, rubrics):
    """Save the rows as Excel's plain CSV does in much of Europe, and import them."""

    def send(rows, name="in.csv"):
        with (project.root / name).open("w", encoding="cp1252", errors="replace") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows(rows)
        result = rubrics("review", "import", name, "--json")
        return json.loads(result.stdout) if result.exit_code == 0 else result.stderr

    return send


def versions(project):
    return reviewed_rubrics(project.reviews / "study" / "p")


@pytest.mark.parametrize("rubric_id", RUBRICS)
def test_an_unedited_sheet_makes_no_version(project, export, send_back, rubric_id):
    assert send_back(export(rubric_id))["is_new"] is False
    assert versions(project) == []


def test_each_edit_is_one_version_and_the_rest_is_byte_identical(project, export, send_back):
    rows = export(FLAT)
    rows[2] |= {"text": "reworded", "category": "result match"}
    assert send_back(rows)["rubric_id"] == send_back(rows)["rubric_id"] == f"{FLAT}@v2"
    copied = rows[0] | {"text": "a copy, edited"}
    assert (
        send_back([copied, rows[0], {"text": "new", "importance": 2}])["rubric_id"] == f"{FLAT}@v3"
    )

    second, third = versions(project)
    first, middle, last = RUBRICS[FLAT].criteria
    assert (second.parent_id, second.version, second.source) == (FLAT, 2, "in.csv")
    assert second.rubric.criteria == (
        first,
        middle,
        replace(last, text="reworded", category=KINDS[2]),
    )
    assert [c.text for c in third.rubric.criteria] == ["a copy, edited", first.text, "new"]
    assert third.rubric.criteria[1] == first


def test_a_tree_keeps_its_ancestors_through_xlsx(project, rubrics):
    rubrics("review", "export", "study", TREE, "--out", "tree.xlsx")
    book = load_workbook(project.root / "tree.xlsx")
    book.active.delete_rows(7)
    book.save(project.root / "tree.xlsx")
    assert "Stored" in rubrics("review", "import", "tree.xlsx").stdout
    assert versions(project)[0].rubric.criteria == RUBRICS[TREE].criteria[:2]
    assert "exists" in rubrics("review", "export", "study", TREE, "--out", "tree.xlsx").stderr


def test_a_csv_opened_in_the_wrong_encoding_and_saved_as_xlsx_is_unedited(project, export, rubrics):
    rows, book = export(FLAT), Workbook()
    book.active.append(list(rows[0]))
    for row in rows:
        book.active.append([cell.encode().decode("cp1252").strip("\x08") for cell in row.values()])
    assert book.active["B2"].value == "'=Î± is set "
    book.save(project.root / "saved.xlsx")
    assert "Nothing is new" in rubrics("review", "import", "saved.xlsx").stdout


def test_an_emptied_branch_does_not_become_a_criterion(project, export, send_back):
    send_back([row for row in reversed(export(TREE)) if row["text"] != "a"])
    assert set(versions(project)[0].rubric.criteria) == set(RUBRICS[TREE].criteria[1:])


def test_verdicts_are_corrected_or_confirmed_and_the_latest_counts(project, export, send_back):
    rows = export(FLAT, "--verdicts")
    assert rows[0]["citations"] == "a.py:1-2: q"
    rows[0]["confirmed"] = "Yes"
    rows[1] |= {"verdict": "PASS", "note": "see b.py"}
    done = send_back(rows)
    assert (done["n_corrected"], done["n_confirmed"], done["n_new"]) == (1, 1, 2)
    assert send_back(rows)["n_new"] == 0
    send_back([rows[0] | {"verdict": "fail"}])
    opinions = opinions_in(reviewed_verdicts(project.reviews / "study" / "p"))
    assert {
        id_: [
            (each.said.criterion_text, each.said.verdict, each.said.note) for each in standing(on)
        ]
        for id_, on in by_criterion(opinions, RUBRICS[FLAT]).items()
    } == {"c1": [("=α is set ", "fail", "")], "c2": [("a\r\nb\x08", "pass", "see b.py")]}
    assert len(list(project.reviews.rglob("*.json"))) == 2


@pytest.mark.parametrize(
    ("arguments", "edit", "cause"),
    [
        ([FLAT], {"importance": 6}, "from 1 to 5"),
        ([FLAT], {"category": "Cod"}, "'Cod'"),
        ([FLAT], {"origin": "{}"}, "origin cell"),
        ([TREE], {"origin": "", "id": "", "parent": ""}, "parent column"),
        ([FLAT, "--verdicts"], {"confirmed": "yes"}, "pass or fail"),
        ([FLAT, "--verdicts"], {"verdict": "maybe"}, "'maybe'"),
        ([FLAT, "--verdicts"], {"verdict": "pass", "text": "other"}, "not the one that was judged"),
    ],
)
def test_a_bad_row_stores_nothing(project, export, send_back, arguments, edit, cause):
    rows = export(*arguments)
    message = send_back([*rows[:-1], rows[-1] | edit])
    assert cause in message
    assert f"in.csv: row {len(rows) + 1}" in message
    assert not project.reviews.exists()


def test_a_sheet_cannot_name_a_folder_outside_reviews(export, send_back):
    rows = [row | {"origin": row["origin"].replace('"study"', '".."')} for row in export(FLAT)]
    assert "origin cell" in send_back(rows[:2])


def test_a_review_stored_by_the_first_release_is_read(tmp_path):
    folder = tmp_path / "study" / "p"
    folder.mkdir(parents=True)
    criterion = {"id": "c1", "text": "a", "weight": 2, "category": CODE, "ancestors": []}
    stored = {"format_version": 1, "source": "s.csv", "parent_id": FLAT, "version": 2}
    stored["rubric"] = {"scale": "importance", "criteria": [criterion]}
    (folder / "rubric-0001.json").write_text(json.dumps(stored))
    [review] = reviewed_rubrics(folder)
    assert review.rubric == checklist("importance", [("a", 2, CODE)])


def test_a_misspelt_rubric_is_answered_with_the_nearest(project, rubrics):
    assert FLAT in rubrics("review", "export", "study", "p/direct", "--out", "x.csv").stderr


def edited(rows, **edits):
    """By id, what to change; None deletes the row."""
    return [row | edits.get(row["id"], {}) for row in rows if edits.get(row["id"], {}) is not None]


def content(project):
    return [(c.text, c.weight) for c in versions(project)[-1].rubric.criteria]


@pytest.mark.parametrize("typed_id", ["", "c4"])
def test_two_copies_of_a_rubric_are_merged(project, export, send_back, typed_id):
    rows, new = export(FLAT), {"id": typed_id, "importance": 2}
    ann = [*edited(rows, c2={"text": "by Ann"}, c3=None), new | {"text": "Ann's"}]
    bo = [*edited(rows, c1={"importance": 4}, c2={"importance": 1}), new | {"text": "Bo's"}]
    send_back(ann, "ann.csv")
    done = send_back(bo, "bo.csv")
    assert (done["merged_with"], done["conflicts"]) == (["ann.csv"], [])
    assert content(project) == [("=α is set ", 4), ("by Ann", 1), ("Ann's", 2), ("Bo's", 2)]
    assert [each.reviewer for each in versions(project)] == ["ann.csv", "bo.csv"]

    assert send_back(ann, "ann.csv")["is_new"] is False
    ann[-1]["text"] = "Ann's, mended"
    assert send_back(ann, "ann.csv")["replaces"] == f"{FLAT}@v2"
    bo[-1]["importance"] = 5
    send_back(bo, "bo.csv")
    assert sorted(content(project))[1:] == [("Ann's, mended", 2), ("Bo's", 5), ("by Ann", 1)]


def test_conflicting_edits_are_shown_with_their_authors(project, export, send_back):
    rows = export(FLAT)
    send_back(edited(rows, c1={"importance": 1}, c3={"text": "kept"}), "ann.csv")
    done = send_back(edited(rows, c1={"importance": 2}, c3=None), "bo.csv")
    assert done["conflicts"] == [
        "c1: ann.csv says weight 1.0; bo.csv says weight 2.0, which counts",
        "c3: ann.csv says text 'kept'; bo.csv says delete it, which counts",
    ]
    assert [weight for _, weight in content(project)] == [2, 3]


def test_a_row_added_to_a_branch_that_another_emptied_keeps_it(project, export, send_back):
    rows = export(TREE)
    (leaf,) = (row for row in rows if row["text"] == "a")
    send_back([row for row in rows if row is not leaf], "ann.csv")
    done = send_back([*rows, {"text": "d", "weight": 1, "parent": leaf["parent"]}], "bo.csv")
    found = {c.text: c.ancestors for c in versions(project)[-1].rubric.criteria}
    assert (done["conflicts"], sorted(found)) == ([], ["b", "d"])
    assert found["d"] == RUBRICS[TREE].criteria[0].ancestors


def test_a_conflict_of_verdicts_lasts_until_someone_who_saw_it_decides(project, export, send_back):
    rows = export(FLAT, "--verdicts")
    assert send_back(edited(rows, c1={"confirmed": "yes"}), "ann.csv")["conflicts"] == []
    done = send_back(edited(rows, c1={"verdict": "fail", "note": "unused"}), "bo.csv")
    assert done["conflicts"] == [f"{FLAT} on agent, c1: ann.csv: pass; bo.csv: fail, which counts"]

    (project.root / "out.csv").unlink()
    rows = export(FLAT, "--verdicts")
    assert rows[0]["reviews"] == "ann.csv: pass.\nbo.csv: fail. unused"
    assert send_back(edited(rows, c1={"confirmed": "yes"}), "cy.csv")["conflicts"] == []


def test_a_missing_verdict_outranks_a_sure_one_of_more_weight(export):
    rows = export(FLAT, "--limit", "2")
    assert [(row["id"], row["why"]) for row in rows] == [("c3", "no verdict"), ("c1", "")]


def standing_on(project, id_):
    opinions = opinions_in(reviewed_verdicts(project.reviews / "study" / "p"))
    return list(map(str, standing(by_criterion(opinions, RUBRICS[FLAT])[id_])))


def test_an_old_sheet_does_not_undo_what_a_later_one_said(project, export, send_back):
    sheets = []
    for verdict in ("fail", "pass", "fail", "pass"):
        sheets.append(edited(export(FLAT, "--verdicts"), c1={"verdict": verdict, "confirmed": "y"}))
        (project.root / "out.csv").unlink()
        assert send_back(sheets[-1])["n_new"] == 1
    assert send_back(edited(sheets[0], c2={"confirmed": "yes"}))["n_new"] == 1
    assert standing_on(project, "c1") == ["in.csv: pass"]


def test_agreeing_with_a_colleague_keeps_their_word(project, export, send_back):
    for name in ("ann.csv", "bo.csv"):
        send_back(edited(export(FLAT, "--verdicts"), c1={"verdict": "fail"}), name)
        (project.root / "out.csv").unlink()
    assert standing_on(project, "c1") == ["ann.csv: fail", "bo.csv: fail"]
