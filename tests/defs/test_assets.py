"""`rubrics run` and the definitions, on a real Dagster instance."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import dagster as dg
import pytest

from rubric_assets.cli.run_summary import print_results
from rubric_assets.defs.catalog import build_definitions
from rubric_assets.defs.instance import open_instance
from rubric_assets.defs.launching import RunLog
from rubric_assets.defs.summary import summarize
from rubric_assets.study import judging, judgments, stored_rubrics
from tests.support.projects import FIRST, SECOND, SmallProject, is_judging, respond
from tests.support.server import error
from tests.support.ui import wait_for


@pytest.fixture
def one(tmp_path):
    return SmallProject(tmp_path, papers=[FIRST])


def run(rubrics, small):
    result = rubrics("run", small.spec_path, "--json")
    return result.exit_code, json.loads(result.stdout)


def test_a_run_shows_in_the_instance_and_a_rerun_does_nothing(one, endpoint, rubrics):
    one.use_endpoint(endpoint)
    status, summary = run(rubrics, one)
    assert (status, summary["failures"]) == (0, [])
    assert one.project.report("small").exists()
    assert one.column("SELECT bool_and(passed) FROM check_results WHERE blocking") == [True]
    with open_instance(one.project) as instance:
        assert {r.run_id for r in instance.get_runs() if r.is_success} == set(summary["runs"])
        event = instance.get_latest_materialization_event(dg.AssetKey(["small", "rubrics"]))
    metadata = event.asset_materialization.metadata
    assert [r.data["text"] for r in metadata[f"{FIRST}/direct/writer/0"].records] == one.column(
        "SELECT text FROM criteria WHERE rubric_id LIKE '%/direct/%' ORDER BY position"
    )
    assert [metadata["input tokens"].value] == one.column(
        "SELECT input_tokens FROM llm_calls WHERE stage = 'rubrics'"
    )

    calls = endpoint.calls
    assert run(rubrics, one) == (0, summary | {"runs": []})
    assert endpoint.calls == calls


def test_the_closing_table_says_when_fewer_papers_stand_behind_a_figure(small, capsys):
    shutil.rmtree(small.candidates / SECOND)
    small.compute()
    study = small.study()
    print_results(study, summarize(study, RunLog()))
    (row,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith(" extract")]
    assert row.split()[2] == "2"
    assert row.count("(1)") == 3  # Pearson, Spearman and the mean absolute error


def test_one_failed_cell_is_listed_and_stops_nothing_else(one, endpoint, rubrics):
    one.use_endpoint(endpoint, ["direct", "extract"])
    endpoint.respond = lambda body: respond(body) if is_judging(body) else "No rubric today."
    status, summary = run(rubrics, one)
    assert status == 1
    assert [failure["key"] for failure in summary["failures"]] == [f"{FIRST}/direct/writer/0"]
    assert one.sql("SELECT setting, n_correlated + n_undefined FROM leaderboard") == [
        ("extract", 1)
    ]


def test_a_refused_key_stops_the_study_at_once(small, endpoint, rubrics):
    small.use_endpoint(endpoint, concurrency=1)
    endpoint.respond = lambda body: error(401, "Incorrect API key provided")
    status, summary = run(rubrics, small)
    assert (status, endpoint.calls) == (1, 1)
    assert "401" in summary["stopped"]


@pytest.mark.parametrize(
    ("fault", "check"),
    [({"weight": 7.0}, "importance_from_1_to_5"), ({"text": " "}, "no_empty_criteria")],
)
def test_a_planted_bad_rubric_blocks_what_lies_downstream(
    one, endpoint, rubrics, monkeypatch, fault, check
):
    one.use_endpoint(endpoint, ["extract"])
    honest = stored_rubrics.criterion_rows

    def planted(paper, rubric_id, rubric):
        first, *rest = honest(paper, rubric_id, rubric)
        return [replace(first, **fault) if rubric_id.endswith("extract") else first, *rest]

    monkeypatch.setattr(stored_rubrics, "criterion_rows", planted)
    status, summary = run(rubrics, one)
    assert (status, endpoint.calls) == (1, 0)
    assert check in summary["failures"][0]["message"]
    assert one.column("SELECT check_name FROM check_results WHERE blocking AND NOT passed") == [
        check
    ]
    assert one.column("SELECT count(*) FROM metrics") == [0]

    # The same from the UI, where all steps are in one run.
    definitions = build_definitions(one.project, dg.in_process_executor)
    with open_instance(one.project) as instance:
        result = definitions.resolve_job_def("small_paper").execute_in_process(
            partition_key=FIRST, instance=instance, raise_on_error=False
        )
    assert [event.step_key for event in result.get_step_failure_events()] == ["small__rubrics"]
    assert not result.asset_materializations_for_node("small__judgments")
    assert endpoint.calls == 0


def test_a_lost_judgment_and_an_impossible_score_block_the_metrics(one, monkeypatch):
    rows, score = judgments._judgment_rows, judging.score
    monkeypatch.setattr(
        judgments,
        "_judgment_rows",
        lambda *a, **k: () if a[0].candidate == "empty" else rows(*a, **k),
    )
    monkeypatch.setattr(judging, "score", lambda *a: replace(score(*a), value=1.5))
    one.compute()
    assert one.column(
        "SELECT check_name FROM check_results WHERE NOT passed AND blocking ORDER BY 1"
    ) == [
        "every_criterion_judged",
        "scores_from_0_to_1",
    ]
    assert one.sql("SELECT (SELECT count(*) FROM scores), count(*) FROM metrics") == [(0, 0)]


def test_repeats_and_piled_importance_only_warn(one):
    criteria = [{"text": "The code runs.", "importance": 5}] * 6
    (one.papers / FIRST / "rubric.json").write_text(json.dumps(criteria))
    one.compute()
    assert one.column(
        "SELECT check_name FROM check_results WHERE NOT passed AND asset = 'references' ORDER BY 1"
    ) == ["importance_is_spread", "no_repeated_criteria"]
    assert one.column("SELECT count(*) FROM scores") == [6]


def test_a_broken_spec_leaves_the_others_in_the_ui(small):
    (small.project.specs / "typo.yaml").write_text("version: 1\nnmae: x\n")
    (small.project.specs / "twin.yaml").write_text(small.spec_path.read_text())
    definitions = build_definitions(small.project, dg.in_process_executor)
    dg.Definitions.validate_loadable(definitions)
    assets = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    assert assets["small/judgments"].partitions_def.name == "small_papers"
    assert "typo.yaml:2" in assets["specs_to_fix/typo_yaml"].description
    assert "has the name 'small' too" in assets["specs_to_fix/twin_yaml"].description


def test_after_kill_9_only_the_calls_in_flight_are_repeated(small, endpoint, rubrics):
    small.use_endpoint(endpoint, concurrency=4)
    endpoint.latency = 0.05
    command = [sys.executable, "-m", "rubric_assets", "run", small.spec_path]
    with subprocess.Popen(command, cwd=small.root) as process:
        wait_for(lambda: endpoint.calls > 20)
        process.kill()
    endpoint.latency = 0

    assert run(rubrics, small)[0] == 0
    distinct = {json.dumps(body) for body in endpoint.requests}
    assert endpoint.calls - len(distinct) <= 4
    assert small.column("SELECT count(*) FROM llm_calls") == [len(distinct)]
    assert set(small.column("SELECT paper FROM metrics")) == {FIRST, SECOND}
    with open_instance(small.project) as instance:
        assert all(run.is_finished for run in instance.get_runs())
