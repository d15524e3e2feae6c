"""The released flags that no test of their own topic uses."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

from rubric_assets.corpus.acquire import paperbench
from tests.corpus.builders import serving
from tests.released.first.freeze import respond
from tests.support.projects import DEMO
from tests.support.server import LoopbackServer
from tests.support.ui import free_port, wait_for
from tests.support.writer import tool_call

PAPER = DEMO / "papers" / "momentum-restart"
RUBRIC, CODE = PAPER / "rubric.json", DEMO / "candidates" / "momentum-restart" / "complete"
N_CRITERIA = 9


@pytest.fixture
def server():
    with LoopbackServer(respond) as running:
        yield running


@pytest.fixture
def judge(rubrics, server):
    def judgments(*flags):
        model = ("--model", "first", "--base-url", server.base_url, "--evidence", "passages")
        return json.loads(rubrics("judge", RUBRIC, CODE, *model, *flags, "--json").stdout)[
            "judgments"
        ]

    return judgments


def says(**ruling):
    return json.dumps({"reasoning": "Scripted.", **ruling})


def test_repeats_and_a_panel_vote(judge, server):
    server.respond = lambda body: says(verdict="fail" if body["model"] == "third" else "pass")
    found = judge("--repeats", 2, "--panel", "second", "--panel", "third")
    assert server.calls == 6 * N_CRITERIA
    assert {(j["verdict"], round(j["agreement"], 2)) for j in found} == {("pass", 0.67)}


def test_escalation_decides_what_is_doubtful(judge, server):
    server.respond = lambda body: (
        says(verdict="pass") if body["model"] == "strong" else says(verdict="fail", doubtful=True)
    )
    found = judge("--escalate-to", "strong")
    assert {(j["verdict"], j["escalated"]) for j in found} == {("pass", True)}


def test_more_evidence_shows_what_the_judge_missed(rubrics, server, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "rubric.csv").write_text("criterion,importance\nThe model is trained.,3\n")
    for n in range(40):
        steps = "".join(f"    model = trained(model, {n}, {i})\n" for i in range(20))
        (tmp_path / f"code/train_{n}.py").write_text(f"def train_model_{n}(model):\n{steps}")
    (tmp_path / "code/z.py").write_text("def zebra():\n    return 4711\n")
    server.respond = lambda body: says(
        verdict="pass" if "4711" in json.dumps(body["messages"]) else "fail", missing=["zebra"]
    )
    model = ("--model", "m", "--base-url", server.base_url, "--evidence", "passages", "--json")
    scores = [
        json.loads(rubrics("judge", "rubric.csv", "code", *model, *flags).stdout)["score"]
        for flags in ((), ("--more-evidence",))
    ]
    assert scores == [0, 1]


def test_the_key_comes_from_the_named_variable(judge, server, monkeypatch):
    monkeypatch.setenv("OUR_KEY", "made-up")
    judge("--api-key-env", "OUR_KEY")
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer made-up"}


def test_files_as_evidence_are_shown_whole(rubrics, judge, server):
    listed = json.loads(rubrics("evidence", RUBRIC, CODE, "--evidence", "files", "--json").stdout)
    assert {passage["start_line"] for each in listed for passage in each["passages"]} == {1}
    judge("--evidence", "files")
    whole = (CODE / "baselines.py").read_text().strip()
    assert whole in server.requests[0]["messages"][-1]["content"]


def test_a_small_context_reads_the_paper_in_parts(rubrics, server, tmp_path):
    steps = (f"## Step {n}\n\n" + f"We train model {n} on all of the data that we have. " * 60
             for n in range(12))  # fmt: skip
    (tmp_path / "long.md").write_text("# A long paper\n\n" + "\n\n".join(steps))
    model = ("--model", "m", "--base-url", server.base_url, "--setting", "direct", "--json")
    read = [
        json.loads(rubrics("generate", "long.md", *model, *flags).stdout)["by_passages"]
        for flags in ((), ("--context-tokens", 8000))
    ]
    assert read == [False, True]


def test_the_tool_loop_ends_after_max_steps(rubrics, server):
    server.respond = lambda _: tool_call("list_files")
    model = ("--model", "m", "--base-url", server.base_url)
    result = rubrics("generate", PAPER, "--setting", "scaffold", *model, "--max-steps", 3)
    assert (result.exit_code, server.calls) == (1, 3)


def test_text_sources_and_the_embedding_are_shown(rubrics):
    assert "We reset the velocity to zero" in rubrics("paper", PAPER, "--text").stdout
    linted = [rubrics("lint", RUBRIC, "--paper", PAPER, *f).stdout for f in ((), ("--sources",))]
    assert ["Overlap" in text for text in linted] == [False, True]
    compared = json.loads(rubrics("compare", RUBRIC, RUBRIC, "--embedding", "e", "--json").stdout)
    assert (compared["embedding"], compared["f1"]) == ("e", 1)


def test_add_and_download_write_where_they_are_told(rubrics, tmp_path, monkeypatch):
    text = (PAPER / "paper.md").read_text()
    manifest = {"b": {"paper.md": hashlib.sha256(text.encode()).hexdigest()}}
    monkeypatch.setattr(paperbench, "manifest", lambda: manifest)
    rubrics("add", PAPER / "paper.md", "--id", "a", "--to", "ours")
    with serving({"/b/paper.md": text}) as (address, _):
        rubrics("download", "paperbench", "--mirror", address, "--to", "ours")
    assert [(tmp_path / "ours" / name / "paper.md").read_text() for name in "ab"] == [text, text]


def test_the_ui_opens_a_browser(tmp_path):
    port, opened = free_port(), tmp_path / "opened"
    command = [sys.executable, "-m", "rubric_assets", "ui", "--browser", "--port", str(port)]
    browser = {"BROWSER": f"sh -c 'echo %s > {opened}'"}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | browser) as process:
        try:
            address = wait_for(lambda: opened.exists() and opened.read_text())
        finally:
            process.terminate()
    assert address.startswith(f"http://127.0.0.1:{port}")
