"""Reviews through changes of a study's files, and everything at once."""

import csv
import json
import shutil
import time

import pytest
from openpyxl import load_workbook

from rubric_assets.api import read_graded, read_paper, read_rubric, score
from tests.support.embedder import WordEmbedder
from tests.support.projects import FIRST, SECOND, SmallProject, is_judging
from tests.support.server import LoopbackServer

REFERENCE = "criterion,importance\nThe method is implemented.,5\nA baseline is implemented.,1\n"


def respond(body):
    if is_judging(body):
        return json.dumps({"reasoning": "Scripted.", "verdict": "pass"})
    texts = (f"Step {n} is implemented as {body['model']} has it." for n in (1, 2))
    criteria = [{"text": t, "importance": 3, "category": "Code Development"} for t in texts]
    return json.dumps({"criteria": criteria})


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    made = SmallProject(tmp_path, [FIRST], ["complete"])
    (made.papers / FIRST / "rubric.json").unlink()
    (made.papers / FIRST / "rubric.csv").write_text(REFERENCE)
    with LoopbackServer(respond) as server:
        made.use_endpoint(server)
        yield made


@pytest.fixture
def review(rubrics, tmp_path):
    def edit_first_row(*subject, **edit):
        assert rubrics("review", "export", "small", *subject, "--out", "s.csv").exit_code == 0
        with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        with (tmp_path / "s.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows([rows[0] | edit, *rows[1:]])
        assert "Stored" in rubrics("review", "import", "s.csv", "--reviewer", "Ann").stdout
        (tmp_path / "s.csv").unlink()
        return rows

    return edit_first_row


def test_a_review_outlasts_new_categories_and_can_use_them(study, review):
    (study.papers / FIRST / "rubric.csv").write_text(
        "criterion,importance,category\nIt restarts.,5,Method\nIt is explained.,1,Report\n"
    )
    study.change(generate={"settings": ["extract"]}, candidates=None)
    study.compute()
    (detail,) = study.column(
        "SELECT detail FROM check_results WHERE check_name = 'labels_are_categories' AND NOT passed"
    )
    assert "'Method' (1), 'Report' (1)" in detail
    review(f"{FIRST}/reference", importance="4")
    kinds = {"Method": "code", "Report": "writing", "Data": "code"}
    study.change(categories={name: {"evidence": kind} for name, kind in kinds.items()})
    study.compute()
    criteria = """SELECT importance, category, category_evidence FROM criteria
        WHERE rubric_id LIKE '%@v{}' ORDER BY position"""
    assert study.sql(criteria.format(2)) == [(4, "Method", "code"), (1, "Report", "writing")]
    review(f"{FIRST}/reference@v2", category="data")
    study.compute()
    assert study.sql(criteria.format(3)) == [(4, "Data", "code"), (1, "Report", "writing")]
    assert not notices(study)


def notices(study):
    return study.column("SELECT message FROM notices WHERE kind = 'review' ORDER BY 1")


def reviewed(study):
    return study.column("SELECT rubric_id FROM rubrics WHERE origin = 'reviewed'")


def as_format_1(study):
    later = ("reviewer", "title", "parent_hash", "sheet", "conflicts", "context", "settles")
    for path in study.project.reviews.rglob("*.json"):
        document = json.loads(
            path.read_text(), object_hook=lambda o: {k: o[k] for k in o if k not in later}
        )
        path.write_text(json.dumps(document | {"format_version": 1}))


@pytest.mark.parametrize("first_format", [False, True])
def test_reviews_follow_content_and_the_rest_is_listed(study, review, first_format):
    study.compute()
    review(f"{FIRST}/reference", "--verdicts", verdict="fail")
    review(f"{FIRST}/direct/writer/0", importance=5)
    if first_format:
        as_format_1(study)

    inserted = REFERENCE.replace("\n", "\nA plot is drawn.,4\n", 1)
    (study.papers / FIRST / "rubric.csv").write_text(inserted)
    for folder in (study.papers, study.candidates):
        (folder / FIRST).rename(folder / "renamed")
    (study.candidates / "renamed/complete").rename(study.candidates / "renamed/agent")
    study.compute()
    assert study.sql("SELECT candidate, score FROM scores WHERE rubric_id LIKE '%/reference'") == [
        ("agent", pytest.approx(5 / 10))
    ]
    assert (reviewed(study), notices(study)) == (["renamed/direct/writer/0@v2"], [])
    who = study.column("SELECT reviewer FROM judgments WHERE corrected_from IS NOT NULL")
    assert who == ["s.csv" if first_format else "Ann"]

    (study.candidates / "renamed/agent/more.py").write_text("x = 1\n")
    study.compute()
    assert study.column("SELECT score FROM scores WHERE rubric_id LIKE '%/reference'") == [1]
    (notice,) = notices(study)
    assert "'The method is implemented.', no longer applies" in notice


@pytest.mark.parametrize("first_format", [False, True])
def test_a_review_is_not_of_the_next_models_rubric(study, review, first_format):
    study.compute()
    review(f"{FIRST}/direct/writer/0", importance=5)
    if first_format:
        as_format_1(study)
        time.sleep(1.1)  # Format 1 tells the two models apart by whole seconds.
    models = study.spec["models"]
    study.change(models=models | {"writer": models["writer"] | {"model": "another"}})
    study.compute()
    (notice,) = notices(study)
    assert reviewed(study) == []
    assert f"{FIRST}/direct/writer/0@v2" in notice

    study.change(models=models)
    study.compute()
    assert (reviewed(study), notices(study)) == ([f"{FIRST}/direct/writer/0@v2"], [])


def test_many_papers_are_reviewed_and_exported_at_once(study, review, rubrics, tmp_path):
    study.add_paper(SECOND, ["complete"])
    study.compute()
    rows = review("--verdicts", verdict="fail")
    assert {row["of rubric"] for row in rows} == {f"{FIRST}/reference", f"{SECOND}/reference"}
    assert rows[0]["text"] == "The method is implemented."
    assert (shares := [float(row["share"]) for row in rows]) == sorted(shares, reverse=True)

    rubrics("review", "export", "small", "*/direct/*", "--out", "sheets")
    sheets = sorted((tmp_path / "sheets").iterdir())
    book = load_workbook(sheets[0])
    book.active["B2"] = "Reworded."
    book.save(sheets[0])
    imported = json.loads(rubrics("review", "import", *sheets, "--json").stdout)["sheets"]
    assert [each["is_new"] for each in imported] == [True, False]
    study.compute()

    def export(*flags):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        return rubrics("export", study.spec_path, "--out", "out", *flags, "--json")

    assert len(json.loads(export("--format", "paperbench").stdout)["files"]) == 4
    folder = tmp_path / "out/direct.writer.0/papers" / FIRST
    assert read_rubric(folder / "rubric.json").criteria[0].text == "Reworded."
    assert read_paper(folder).text == read_paper(study.papers / FIRST).text
    assert "not empty" in rubrics("export", study.spec_path, "--out", "out").stderr

    scores = dict(study.sql("SELECT rubric_id, score FROM scores"))
    assert scores[f"{FIRST}/reference"] == pytest.approx(1 / 6)
    for format in ("paperbench", "csv"):
        files = json.loads(export("--format", format, "--gradings").stdout)["files"]
        assert len(files) == 4
        for file in files:
            assert "Scripted." in (tmp_path / file["path"]).read_text()
            found = score(*read_graded(tmp_path / file["path"])).value
            assert found == pytest.approx(scores[file["rubric_id"]])

    refused = export("--format", "nlpcc")
    assert (refused.exit_code, len(json.loads(refused.stdout)["files"])) == (1, 3)
    assert SECOND in refused.stderr


def test_a_reviewer_may_choose_the_built_in_category_that_an_own_one_resembles(study, review):
    (study.papers / FIRST / "rubric.csv").write_text(
        "criterion,importance,category\nIt is faster.,5,Results\nIt is stabler.,1,Results\n"
    )
    study.change(generate={"settings": []}, categories={"Results": {"evidence": "result"}})
    study.compute()
    review(f"{FIRST}/reference", category="Result Analysis")
    study.compute()
    categories = "SELECT category FROM criteria WHERE rubric_id LIKE '%@v2' ORDER BY position"
    assert study.column(categories) == ["Result Analysis", "Results"]


def test_a_conflict_is_shown_and_settled_though_a_quote_was_edited(study, rubrics, tmp_path):
    (study.papers / FIRST / "rubric.csv").write_text(
        "criterion,importance,quote\nIt restarts.,5,We restart\nIt plots.,1,We plot\n"
    )
    study.change(generate={"settings": []})
    study.compute()
    rubrics("review", "export", "small", "--out", "s.csv")
    text = (tmp_path / "s.csv").read_text("utf-8-sig")
    for name, weight in {"ann.csv": 3, "bo.csv": 4}.items():
        edited = text.replace("restarts.,5", f"restarts.,{weight}").replace("We plot", "See 2")
        (tmp_path / name).write_text(edited)
        rubrics("review", "import", name)
    study.compute()
    assert "Conflict" in notices(study)[0]

    rubrics("review", "export", "small", "--out", "merged.csv")
    assert "bo.csv says weight 4" in (tmp_path / "merged.csv").read_text("utf-8-sig")
    rubrics("review", "import", "merged.csv")
    study.compute()
    assert notices(study) == []


def test_a_sheet_gives_shares_of_the_code_only_score(study, rubrics, tmp_path):
    (study.papers / FIRST / "rubric.csv").write_text(
        "criterion,importance,category\nIt restarts.,3,code\nIt plots.,1,code\nIt wins.,4,result\n"
    )
    study.change(generate={"settings": []}, judge={"model": "grader", "code_only": True})
    study.compute()
    rubrics("review", "export", "small", "--verdicts", "--out", "s.csv")
    rows = csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert sorted(float(row["share"]) for row in rows) == [0.25, 0.75]


def test_a_sheet_of_an_undone_review_is_merged_with_the_next_of_its_number(
    study, rubrics, tmp_path
):
    def export(name):
        rubrics("review", "export", "small", "--out", name)
        return (tmp_path / name).read_text("utf-8-sig")

    def send(name, text):
        (tmp_path / name).write_text(text)
        rubrics("review", "import", name)

    study.change(generate={"settings": []})
    study.compute()
    original = export("v1.csv")
    send("ann.csv", original.replace("implemented.,5", "implemented.,4"))
    study.compute()
    of_ann = export("v2.csv")
    shutil.rmtree(study.project.reviews)
    send("cy.csv", original.replace(",The method is implemented.,", ",It restarts.,"))
    send("bo.csv", of_ann.replace("implemented.,1", "implemented.,2"))
    study.compute()
    assert study.sql(
        "SELECT text, importance FROM criteria WHERE rubric_id LIKE '%@v3' ORDER BY position"
    ) == [("It restarts.", 5), ("A baseline is implemented.", 2)]
