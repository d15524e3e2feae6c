"""The jobs from Python, inside a running event loop as in a notebook."""

import asyncio
import json
import signal
import subprocess
import sys
import threading

import pytest

from rubric_assets import api
from rubric_assets.tasks.waiting import wait_for
from tests.audit import script
from tests.support import reader
from tests.support.embedder import WordEmbedder
from tests.support.projects import DEMO, FIRST, SmallProject

PAPER, CODE = DEMO / "papers" / FIRST, DEMO / "candidates" / FIRST / "complete"
RUBRIC = api.Rubric((api.Criterion("a", "It restarts.", 3), api.Criterion("b", "It plots.", 1)))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    monkeypatch.chdir(tmp_path)


def in_a_notebook(job, *arguments, **options):
    async def cell():
        return job(*arguments, **options)

    return asyncio.run(cell())


def test_the_jobs_give_what_the_commands_print_and_share_their_calls(endpoint, rubrics):
    model = api.Model("m", base_url=endpoint.base_url)
    flags = ("--model", "m", "--base-url", endpoint.base_url, "--json")
    rubric = in_a_notebook(api.generate, str(PAPER), model)
    api.write_rubric(rubric, "rubric.json")
    grading = in_a_notebook(api.judge, rubric, CODE, model, evidence="passages")
    endpoint.respond = reader.respond
    comparison = in_a_notebook(api.compare, rubric, "rubric.json", model)
    paid = endpoint.calls

    written = json.loads(rubrics("generate", PAPER, *flags).stdout)
    assert [c["text"] for c in written["criteria"]] == [c.text for c in rubric.criteria]
    judged = rubrics("judge", "rubric.json", CODE, "--evidence", "passages", *flags)
    assert json.loads(judged.stdout) == dict(grading)
    compared = rubrics("compare", "rubric.json", "rubric.json", "--matches", *flags)
    assert json.loads(compared.stdout) == dict(comparison)
    assert endpoint.calls == paid
    frame = grading.frame()
    assert frame[frame.verdict == "pass"].share.sum() == pytest.approx(grading["score"])
    assert comparison["covered"] == 1 and comparison.frame().noticed.all()


def test_an_audit_writes_its_statement(endpoint, tmp_path):
    (tmp_path / "paper.md").write_text(script.PAPER)
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "train.py").write_text(script.CODE)
    endpoint.respond = script.scripted
    model = api.Model("m", base_url=endpoint.base_url)
    statement = in_a_notebook(api.audit, "paper.md", "code", model, out="statement.json")
    assert json.loads((tmp_path / "statement.json").read_text()) == dict(statement)
    assert "differs" in set(statement.frame().finding)


def test_two_jobs_leave_their_requests_in_one_exchange_folder(tmp_path):
    model, counts = api.Model("files:me", exchange=tmp_path / "x"), []
    for code in (CODE, CODE.with_name("method-only")):
        with pytest.raises(api.RepliesPendingError):
            api.judge(RUBRIC, code, model)
        counts.append(len(list((tmp_path / "x" / "requests").iterdir())))
    assert 0 < counts[0] < counts[1]


def test_a_run_gives_data_frames(tmp_path):
    small = SmallProject(tmp_path / "project", [FIRST], ["complete"])
    results = in_a_notebook(api.run, small.spec_path, project=small.root)
    assert list(results.frame().setting) == ["extract"] and results.report.exists()
    assert len(api.Results("small", project=small.root).frame("scores")) == 2
    with pytest.raises(api.RubricsError, match="nothing"):
        results.frame("nothing")
    with pytest.raises(api.RubricsError, match="it has small"):
        api.Results("other", project=small.root)


@pytest.mark.parametrize(
    ("job", "said"),
    [
        (lambda: api.generate(PAPER), "needs a model"),
        (lambda: api.generate(PAPER, "m", setting="dirct"), "did you mean 'direct'"),
        (lambda: api.judge(api.Rubric(()), CODE), "no criteria"),
        (lambda: api.judge(RUBRIC, CODE, api.Model("unlisted", budget_usd=1)), "no price"),
        (lambda: api.compare(RUBRIC, RUBRIC, api.Model("m", concurrency=0)), "concurrency"),
    ],
)
def test_a_bad_argument_is_named(job, said):
    with pytest.raises(api.RubricsError, match=said):
        job()


def test_an_interrupt_cancels_the_work_and_waits_for_its_end():
    ended = []

    async def work():
        await asyncio.sleep(0.2)
        try:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            ended.append("cancelled")
            raise

    with pytest.raises(KeyboardInterrupt):
        wait_for(work())
    assert ended == ["cancelled"]


def test_only_a_run_imports_dagster():
    code = f"""import sys
from rubric_assets import api
from rubric_assets.tasks import auditing, comparing, grading
api.generate({str(PAPER)!r}, setting="extract")
sys.exit("dagster" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
