"""A program as the model. The programs are scripts that each test writes."""

import json
import sys
import time
from pathlib import Path

import psutil
import pytest

from rubric_assets.errors import CallError, StopRunError
from rubric_assets.spec.model import Spec
from tests.support.asking import PASS, question, verdicts

AGENT = {"model": "my-agent", "provider": "command"}
RUBRIC = json.dumps({"criteria": [{"text": "It uses \\theta and \\nu.", "importance": 4}]})
PROLOGUE = """
import json, os, pathlib, subprocess, sys, time
prompt = sys.stdin.read()
files = {name: open(name).read() for name in os.listdir()}
def note(**facts):
    print(json.dumps(facts), file=open(pathlib.Path(__file__).with_name("runs"), "a"), flush=True)
note(prompt=prompt, files=files, folder=os.getcwd(), arguments=sys.argv[1:])
"""


class Script:
    def __init__(self, folder, monkeypatch):
        self._folder, self._monkeypatch = folder, monkeypatch
        monkeypatch.chdir(folder)

    def __call__(self, source, arguments=""):
        (self._folder / "agent.py").write_text(PROLOGUE + source)
        command = f"{sys.executable} -S agent.py {arguments}"
        self._monkeypatch.setenv("RUBRICS_COMMAND_MY_AGENT", command)
        return command

    @property
    def runs(self):
        return [json.loads(line) for line in (self._folder / "runs").read_text().splitlines()]


@pytest.fixture
def script(tmp_path, monkeypatch):
    return Script(tmp_path, monkeypatch)


def test_it_runs_once_with_no_shell_in_an_empty_folder(asker, script, monkeypatch):
    script(f"print('Here:', {PASS!r})", "'$HOME *' ''")
    first = asker.one(None, "Is it é?", **AGENT)
    monkeypatch.delenv("RUBRICS_COMMAND_MY_AGENT")
    assert asker.one(None, "Is it é?", **AGENT) == first and verdicts([first]) == ["pass"]
    (run,) = script.runs
    assert "Is it é?" in run["prompt"] and '"verdict"' in run["prompt"]
    assert (run["files"], run["arguments"]) == ({}, ["$HOME *", ""])
    assert not Path(run["folder"]).exists() and asker.warnings == []
    assert [(row["input_tokens"], row["cost_usd"]) for row in asker.ledger()] == [(None, None)]


def test_replaying_another_commands_replies_is_warned_about(asker, script):
    for model in ("small", "large"):
        script(f"print({PASS!r})", f"--model {model}")
        asker.one(None, revision="v1", **AGENT)
    assert "another command" in asker.warnings[0]


def test_it_can_call_our_tools(asker, script):
    script("""print('{"tool_calls": [{"name": "read", "arguments": {"path": "a"}}]}')""")
    tool = {"type": "function", "function": {"name": "read", "parameters": {}}}
    reply = asker.one(None, question("q", tools=(tool,)), schema=None, **AGENT).value
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("read", {"path": "a"})]


def test_a_failure_is_named_without_the_key(asker, script, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "made-up-value")
    script("sys.exit('Not logged in with ' + os.environ['SOME_API_KEY'])")
    failure = asker.one(None, **AGENT)
    assert isinstance(failure, CallError)
    assert "status 1: Not logged in with $SOME_API_KEY" in str(failure)


@pytest.mark.parametrize(("then", "own_group"), [("time.sleep(60)", True), ("", False)])
def test_its_children_end_with_it(asker, script, then, own_group):
    child = f"subprocess.Popen(['sleep', '60'], start_new_session={own_group})"
    script(f"note(child={child}.pid)\n{then}\nprint({PASS!r})")
    answer = asker.one(None, timeout_s=2 if then else 50, **AGENT)
    assert "ended after 2 s" in str(answer) if then else verdicts([answer]) == ["pass"]
    children = {run["child"] for run in script.runs if "child" in run}
    time.sleep(0.2)
    running = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}
    assert children and not children & running


def test_endless_output_is_ended(asker, script, monkeypatch):
    monkeypatch.setattr("rubric_assets.llm.program._OUTPUT_LIMIT_MB", 1)
    script("while True: print('x' * 100_000); time.sleep(0.01)")
    assert "more than 1 MB" in str(asker.one(None, **AGENT))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "set RUBRICS_COMMAND_MY_AGENT"),
        ("no-such-program -p", "not on PATH"),
        ("cat 'open", "cannot be read"),
        ("cat | cat", "no shell"),
    ],
)
def test_a_command_that_cannot_run_stops_the_run(asker, monkeypatch, command, words):
    monkeypatch.setenv("RUBRICS_COMMAND_MY_AGENT", command)
    stop = asker.one(None, **AGENT)
    assert isinstance(stop, StopRunError) and words in str(stop)


def spec_with(folder, entry):
    fields = {"version": 2, "name": "s", "papers": {"path": str(folder)}}
    return Spec.model_validate(fields | {"models": {"other": entry}})


def test_a_spec_cannot_choose_what_is_run(asker, script, tmp_path):
    for named in (script(f"print({PASS!r})"), "my-agent"):
        config = spec_with(tmp_path, {"Provider": "Command", "model": named}).models["other"]
        assert "set RUBRICS_COMMAND_OTHER" in str(
            asker.one(None, **config.model_dump(exclude={"base_url"}))
        )
    assert not (tmp_path / "runs").exists()
    assert spec_with(tmp_path, {"provider": "command"}).models["other"].model == "other"
    with pytest.raises(ValueError, match="never holds a command"):
        spec_with(tmp_path, {"provider": "command", "command": "cat"})


@pytest.fixture
def scaffold(rubrics, tmp_path):
    (tmp_path / "paper.md").write_text("# A paper\n\n## Method\n\nWe train with Adam.\n")
    flags = ("--setting", "scaffold", "--out", "out.json")
    return lambda command: rubrics("generate", "paper.md", "--model", f"command:{command}", *flags)


def test_as_the_writer_it_gets_real_files_and_leaves_the_rubric(
    script, scaffold, rubrics, tmp_path
):
    left = f"{RUBRIC!r} if 'not valid' in prompt else '[3]'"
    command = script(f"open('rubric.json', 'w').write({left})\nprint('I read it.')")
    for _ in range(2):
        result = scaffold(command)
        assert result.exit_code == 0, result.stderr
    (criterion,) = json.loads((tmp_path / "out.json").read_text())["criteria"]
    assert criterion["text"] == "It uses \\theta and \\nu."
    first, _corrected = script.runs
    assert sorted(first["files"]) == ["example.json", "paper.md"]
    assert "with Adam" in first["files"]["paper.md"] and "with Adam" not in first["prompt"]
    call = next(tmp_path.glob("warehouse/responses/fresh/*.json")).stem
    shown = json.loads(rubrics("show", call, "--json").stdout)
    assert (shown["messages"][1]["files"], shown["reply"]) == (first["files"], "I read it.")


@pytest.mark.parametrize("source", ["", "os.symlink(sys.argv[1], 'rubric.json')"])
def test_an_agent_that_leaves_no_file_of_its_own_fails(script, scaffold, tmp_path, source):
    (tmp_path / "mine.json").write_text(RUBRIC)
    result = scaffold(script(source, "mine.json"))
    assert result.exit_code == 1 and "no file rubric.json was left" in result.stderr
