"""Nothing lost, nothing twice."""

import errno
import json
import re
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from rubric_assets.review.stored import ReviewedRubric, ReviewedVerdict, ReviewedVerdicts, store
from rubric_assets.study.judging import judge_choices
from rubric_assets.study.rubrics import all_rubrics
from tests.support.projects import FIRST, SECOND, SmallProject

SCORES = "SELECT rubric_id, candidate, score FROM scores ORDER BY ALL"


@pytest.fixture
def finished(small, endpoint):
    small.use_endpoint(endpoint)
    small.compute()
    endpoint.requests.clear()
    return small


def computed(outcomes, stage):
    return {
        paper: o.computed for (name, paper), o in outcomes.items() if name == stage and o.computed
    }


def test_finished_work_is_not_done_again(finished, endpoint):
    assert finished.compute() == {}
    for path in (*finished.papers.rglob("*"), *finished.candidates.rglob("*")):
        path.touch()
    outcomes = finished.compute()
    assert computed(outcomes, "rubrics") == computed(outcomes, "judgments") == {}
    assert endpoint.requests == []


def test_a_changed_file_redoes_only_that_candidate(finished):
    with next((finished.candidates / FIRST / "complete").glob("*.py")).open("a") as file:
        file.write("\nMOMENTUM = 0.5\n")
    outcomes = finished.compute()
    assert computed(outcomes, "rubrics") == {}
    assert computed(outcomes, "judgments") == {FIRST: 2}


def test_a_changed_paper_leaves_the_other_alone(finished):
    with (finished.papers / SECOND / "paper.md").open("a") as file:
        file.write(
            "\n\n## Appendix\n\nWe also run every experiment with seven more random seeds.\n"
        )
    outcomes = finished.compute()
    assert computed(outcomes, "rubrics") == {SECOND: 1}
    assert list(computed(outcomes, "judgments")) == [SECOND]


def test_a_changed_judge_parameter_leaves_the_rubrics_and_keeps_history(finished, endpoint):
    before, old_spec = finished.sql(SCORES), finished.spec_path.read_text()
    finished.spec["models"]["grader"]["params"] = {"temperature": 0.5}
    finished.change()
    finished.compute()

    assert {body["model"] for body in endpoint.requests} == {"grader"}
    assert finished.sql(SCORES.replace("FROM ", "FROM history.")) == before
    ((spec, inputs), *_) = finished.sql(
        """SELECT spec, inputs FROM history.scores JOIN history.cells USING (cell)
        JOIN history.experiments USING (spec_hash)"""
    )
    assert spec == old_spec
    assert {"paper", "rubric", "candidate", "choices"} <= json.loads(inputs).keys()


def test_escalating_to_a_model_of_the_panel_is_another_judge(small, endpoint):
    small.use_endpoint(endpoint)
    small.change(judge={"model": "grader", "panel": ["writer"]})
    before = judge_choices(small.study().spec)
    small.change(judge=small.spec["judge"] | {"escalate_to": "writer"})
    assert judge_choices(small.study().spec) != before


def test_limits_prices_and_thresholds_cost_no_call(finished, endpoint):
    finished.use_endpoint(endpoint, concurrency=3, price={"input": 9, "output": 9})
    finished.change(metrics={"thresholds": [0.5]}, budget_usd=100)
    finished.compute()
    assert endpoint.requests == []
    assert finished.column("SELECT DISTINCT threshold FROM metrics WHERE metric = 'f1'") == [0.5]


def test_what_is_removed_leaves_the_results_and_comes_back_free(finished, endpoint):
    before = finished.sql(SCORES)
    finished.use_endpoint(endpoint, ["extract"])
    finished.change(papers={"path": "../papers", "only": [FIRST]})
    finished.compute()
    assert finished.column("SELECT rubric_id FROM rubrics ORDER BY 1") == [
        f"{FIRST}/extract",
        f"{FIRST}/reference",
    ]
    assert finished.column("SELECT count(*) FROM history.rubrics WHERE setting = 'direct'") == [2]

    endpoint.requests.clear()
    finished.use_endpoint(endpoint)
    finished.change(papers={"path": "../papers"})
    finished.compute()
    assert (finished.sql(SCORES), endpoint.requests) == (before, [])


def test_a_new_paper_does_not_move_the_skill(tmp_path, endpoint):
    small = SmallProject(tmp_path, papers=[SECOND], candidates=["empty"])
    small.use_endpoint(endpoint, ["skill"])
    small.compute()
    small.add_paper(FIRST, ["empty"])
    assert computed(small.compute(), "rubrics") == {FIRST: 1}
    shutil.rmtree(small.project.results)
    small.compute(offline=True)
    assert small.column("SELECT paper FROM skills") == [SECOND]


def test_a_colleague_replays_the_study_from_its_responses(finished, endpoint, tmp_path_factory):
    colleague = SmallProject(tmp_path_factory.mktemp("colleague"))
    colleague.use_endpoint(endpoint)
    shutil.copytree(finished.project.responses, colleague.project.responses)
    colleague.compute(offline=True)
    assert (colleague.sql(SCORES), endpoint.requests) == (finished.sql(SCORES), [])


def test_results_of_two_judges_never_mix_when_a_run_stops_between_them(finished):
    finished.spec["models"]["grader"]["model"] = "another"
    finished.change()
    finished.compute(offline=True)
    assert set(finished.column("SELECT judge FROM scores")) <= {"another"}


def test_a_full_disk_loses_no_call(small, endpoint, monkeypatch):
    small.use_endpoint(endpoint)
    write_table = pq.write_table

    def full(table, path, **options):
        if ".judgments." in str(path):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_table(table, path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(pq, "write_table", full)
        assert "No space left" in str(small.compute()["judgments", FIRST].stopped)
    assert small.column("SELECT count(*) FROM scores") == [0]
    small.compute()
    assert small.sql("FROM failures") == []
    assert small.column("SELECT count(*) FROM scores") == [12]
    assert len({json.dumps(body) for body in endpoint.requests}) == endpoint.calls


def test_a_review_judges_only_what_changed_and_its_verdicts_survive(finished, endpoint):
    rubric_id = f"{FIRST}/direct/writer/0"
    original = next(
        r for r in all_rubrics(finished.study(), FIRST) if r.row.rubric_id == rubric_id
    ).load()
    kept, edited, *rest = original.criteria
    reviews = finished.project.reviews / "small" / FIRST
    revised = replace(
        original, criteria=(kept, replace(edited, text="The restart is coded."), *rest)
    )
    store(reviews, ReviewedRubric(source="s.xlsx", parent_id=rubric_id, version=2, rubric=revised))
    verdicts = f"""SELECT verdict, corrected_from FROM judgments WHERE rubric_id LIKE '{rubric_id}%'
        AND candidate = 'complete' AND criterion_id = '{kept.id}'"""
    ((judged, _),) = finished.sql(verdicts)
    flipped = "fail" if judged == "pass" else "pass"
    (files,) = finished.column(
        f"SELECT content_hash FROM candidates WHERE paper = '{FIRST}' AND candidate = 'complete'"
    )
    said = ReviewedVerdict(rubric_id, "complete", files, kept.id, kept.text, flipped, "")
    store(reviews, ReviewedVerdicts(source="v.csv", verdicts=[said]))
    finished.compute()

    assert endpoint.requests
    assert all("The restart is coded." in json.dumps(body) for body in endpoint.requests)
    assert finished.sql(
        "SELECT rubric_id, parent_id, version FROM rubrics WHERE origin = 'reviewed'"
    ) == [(f"{rubric_id}@v2", rubric_id, 2)]
    assert finished.sql(verdicts) == [(flipped, judged)] * 2
    assert finished.sql("SELECT label, verdict FROM judge_labels") == [(flipped, judged)]


def test_a_store_of_a_later_format_is_refused(finished, rubrics):
    path = next(finished.project.results.glob("small/rubrics/*/*.cell.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    refused = rubrics("run", finished.spec_path)
    assert refused.exit_code == 1 and "newer rubric-assets" in refused.stderr


def asked_in(body):
    return re.findall(r"(?m)^Criterion (\d+)", body["messages"][-1]["content"])


def failing_all(body):
    said = {"reasoning": "Scripted.", "finding": "absent", "verdict": "fail"}
    return json.dumps({"rulings": [said | {"criterion": int(n)} for n in asked_in(body)]})


@pytest.fixture
def read_whole(tmp_path, endpoint):
    """One candidate, under the judge that reads the repository."""
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])
    small.use_endpoint(endpoint, [])
    small.change(version=2)
    endpoint.respond = failing_all
    return small


def test_a_changed_candidate_keeps_what_it_cannot_affect_and_still_replays(read_whole, endpoint):
    read_whole.compute()
    endpoint.requests.clear()
    (read_whole.candidates / FIRST / "complete" / "results" / "more.log").write_text("loss 0.1\n")
    read_whole.compute()
    assert [sum(len(asked_in(body)) for body in endpoint.requests)] == read_whole.column(
        "SELECT count(*) FROM criteria WHERE category != 'Code Development'"
    )

    verdicts = "SELECT criterion_id, verdict, call_ids FROM judgments ORDER BY 1"
    before = read_whole.sql(verdicts)
    shutil.rmtree(read_whole.project.results)
    read_whole.compute(offline=True)
    assert read_whole.sql(verdicts) == before


def test_new_weights_cost_no_call_after_verdicts_were_carried(read_whole, endpoint):
    read_whole.compute()
    (read_whole.candidates / FIRST / "complete" / "README.md").write_text("Other words.")
    read_whole.compute()

    calls, file = endpoint.calls, read_whole.papers / FIRST / "rubric.json"
    tree = json.loads(file.read_text())
    tree["sub_tasks"][0]["weight"] += 7
    file.write_text(json.dumps(tree))
    read_whole.compute()
    assert endpoint.calls == calls
    assert read_whole.column("SELECT judged_share FROM scores") == [1]


def test_a_review_that_is_undone_and_made_anew_is_judged_by_its_new_branches(tmp_path, endpoint):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])
    small.use_endpoint(endpoint, [])
    small.compute()
    (reference,) = all_rubrics(small.study(), FIRST)
    rubric, reviews = reference.load(), small.project.reviews / "small" / FIRST
    for heading in ("With plain momentum.", "With Nesterov momentum."):
        criteria = tuple(
            replace(c, ancestors=(replace(c.ancestors[0], text=heading), *c.ancestors[1:]))
            for c in rubric.criteria
        )
        shutil.rmtree(reviews, ignore_errors=True)
        review = {"source": "s.xlsx", "parent_id": reference.row.rubric_id, "version": 2}
        store(reviews, ReviewedRubric(**review, rubric=replace(rubric, criteria=criteria)))
        small.compute()
        assert heading in json.dumps(endpoint.requests)
    assert small.column("SELECT key FROM cells WHERE outdated") == []


def test_only_edited_criteria_are_asked_again_of_the_judge_that_reads(read_whole, endpoint):
    file = read_whole.papers / FIRST / "rubric.json"

    def naming_the_step(body):
        steps = re.findall(r"(?m)^Criterion (\d+) .*Step (\d+)", body["messages"][-1]["content"])
        findings = ({"criterion": int(n), "reasoning": f"Step {step}."} for n, step in steps)
        said = {"finding": "absent", "verdict": "fail"}
        return json.dumps({"rulings": [each | said for each in findings]})

    def n_asked():
        endpoint.requests.clear()
        read_whole.compute()
        assert read_whole.sql(
            """SELECT DISTINCT starts_with(text, rtrim(reasoning, '.') || ' ')
            FROM judgments JOIN criteria USING (rubric_id, criterion_id)"""
        ) == [(True,)]
        return sum(len(asked_in(body)) for body in endpoint.requests)

    endpoint.respond = naming_the_step
    rows = [{"id": f"c{n}", "text": f"Step {n} is implemented.", "importance": 3} for n in range(6)]
    file.write_text(json.dumps(rows))
    assert n_asked() == 6
    file.write_text(json.dumps(rows[::-1]))
    assert n_asked() == 0
    file.write_text(json.dumps([f"Step {n} is implemented." for n in (9, 5, 4, 2, 1)]))
    assert n_asked() == 1

    (reference,) = all_rubrics(read_whole.study(), FIRST)
    first, *rest = (rubric := reference.load()).criteria
    revised = replace(rubric, criteria=(replace(first, text="Step 7 is coded."), *rest))
    review = {"source": "s.xlsx", "parent_id": reference.row.rubric_id, "version": 2}
    store(read_whole.project.reviews / "small" / FIRST, ReviewedRubric(**review, rubric=revised))
    assert n_asked() == 1

    shutil.rmtree(read_whole.project.results)
    assert n_asked() == 0
