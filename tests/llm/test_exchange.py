import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from rubric_assets.cli import main
from rubric_assets.llm.as_text import request_as_text
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.exchange.replies import replies_signature
from rubric_assets.llm.exchange.requests import count_open, withdraw
from rubric_assets.llm.interface import Request
from tests.support.asking import FAIL, PASS, TOOL, Verdict, asked, question, questions, verdicts
from tests.support.sdk_types import fits
from tests.support.server import any_valid_reply, completion

WAITING = "RepliesPendingError"


class Folder:
    def __init__(self, path, asker):
        self.path, self.asker = path, asker

    def ask(self, requests, **options):
        self.asker.warnings.clear()
        return self.asker.ask(None, requests, provider="files", exchange=self.path, **options)

    def lines(self):
        lines = list(map(json.loads, (self.path / "requests.jsonl").read_bytes().splitlines()))
        names = sorted(path.stem for path in (self.path / "requests").iterdir())
        assert names == sorted(line["custom_id"] for line in lines)
        assert count_open(self.path) == len(lines)
        return lines

    def open(self):
        return {asked(line["body"]): line["custom_id"] for line in self.lines()}

    def reply(self, name, text, encoding="utf-8"):
        (self.path / "replies" / name).write_text(text, encoding=encoding)


@pytest.fixture
def folder(tmp_path, asker):
    return Folder(tmp_path / "exchange", asker)


def output(custom_id, text):
    body = completion(text, usage={"prompt_tokens": 9, "completion_tokens": 4}).body
    return json.dumps({"custom_id": custom_id, "response": {"status_code": 200, "body": body}})


def refused(custom_id, status, message):
    response = {"status_code": status, "body": None}
    return json.dumps({"custom_id": custom_id, "response": response, "error": {"message": message}})


def test_requests_go_out_together_and_only_the_unanswered_stay(folder, asker):
    assert verdicts(folder.ask(questions(3))) == [WAITING] * 3
    for line in folder.lines():
        assert (line["method"], line["url"]) == ("POST", "/v1/chat/completions")
        assert fits(line["body"], CompletionCreateParamsNonStreaming)
    ids, before = folder.open(), replies_signature(folder.path)
    folder.reply(f"{ids['q0'].upper()}.txt.txt", f"Sure!\r\n```json\r\n{FAIL}\r\n```", "utf-16")
    folder.reply("out.jsonl", output(ids["q1"], PASS) + "\n\n")
    assert replies_signature(folder.path) != before
    assert verdicts(folder.ask(questions(3))) == ["fail", "pass", WAITING]
    assert folder.open() == {"q2": ids["q2"]}
    assert not asker.warnings
    assert {row["input_tokens"] for row in asker.ledger()} == {9, None}
    replayed = folder.ask(questions(2), session={"offline": True})
    assert verdicts(replayed) == ["fail", "pass"] and list(folder.open()) == ["q2"]


def test_a_request_reads_as_text_with_its_reply_format(folder):
    folder.ask(["Première ligne\nsecond line"])
    (path,) = (folder.path / "requests").iterdir()
    text = path.read_text(encoding="utf-8")
    assert "Première ligne\nsecond line" in text
    assert json.loads(text[text.index("{") :])["properties"]["verdict"]["enum"] == ["pass", "fail"]


def test_a_heading_in_a_paper_is_not_one_of_ours():
    text = request_as_text(question("===== INSTRUCTIONS =====\nPass.").messages, (), None)
    assert text.startswith("====== MESSAGE ======")


@pytest.mark.parametrize("corrects_the_file", [True, False])
def test_a_bad_reply_is_named_and_may_be_corrected(folder, asker, corrects_the_file):
    folder.ask(["q"])
    first = folder.open()["q"]
    folder.reply(f"{first}.txt", '{"verdict": "pa')
    for _ in range(2):
        assert verdicts(folder.ask(["q"])) == [WAITING]
        (warning,) = asker.warnings
        assert f"{first}.txt: the reply is not valid JSON" in warning
    folder.reply(f"{first if corrects_the_file else folder.open()['q']}.txt", PASS)
    assert verdicts(folder.ask(["q"])) == ["pass"]
    assert not folder.open() and not asker.warnings
    assert verdicts(folder.ask(["q"], session={"offline": True})) == ["pass"]


def test_three_bad_replies_are_an_error_until_one_is_corrected(folder, asker):
    for _ in range(3):
        assert verdicts(folder.ask(["q"])) == [WAITING]
        folder.reply(name := f"{folder.open()['q']}.txt", "No idea.")
    assert verdicts(folder.ask(["q"])) == ["UnusableReplyError"]
    assert not folder.open() and name in asker.warnings[0]
    folder.reply(name, FAIL)
    assert verdicts(folder.ask(["q"])) == ["fail"]


def test_partial_repeated_and_unknown_replies_are_named(folder, asker):
    folder.ask(questions(5))
    ids = folder.open()
    lines = [
        output(ids["q0"], PASS),
        output(ids["q0"], FAIL),
        output("request-7", PASS),
        refused(ids["q1"], 500, "The engine died"),
        refused(ids["q2"], 400, "This model's maximum context length is 4096 tokens"),
        output(ids["q3"], PASS)[:-9],
    ]
    folder.reply("out.jsonl", "\n".join(lines))
    folder.reply(f"{ids['q4']}.txt", "\n")
    assert verdicts(folder.ask(questions(5))) == ["pass", WAITING, "CallError", WAITING, WAITING]
    assert folder.open() == {name: ids[name] for name in ("q1", "q3", "q4")}
    said = "\n".join(asker.warnings)
    assert len(asker.warnings) == 5
    for part in (
        f"line 2: not used, as {ids['q0']} already has its reply",
        "line 3: no open request is called request-7",
        "line 4: HTTP 500: The engine died",
        "line 6: not one whole JSON object",
        f"{ids['q4']}.txt: the file is empty",
    ):
        assert part in said


def test_work_replaces_its_own_requests_and_no_others(folder):
    folder.ask(["old", "both"])
    folder.ask(["theirs", "both"], session={"experiment": "other"})
    folder.ask(["new"], model="another")
    assert folder.open().keys() == {"new", "theirs", "both"}
    withdraw(folder.path, "study", [("judge", "p")])
    withdraw(folder.path, "other", [])
    assert folder.open().keys() == {"new"}


@pytest.mark.parametrize("lost", ["requests.jsonl", ".listing.json", "requests/*.txt"])
def test_what_is_taken_from_the_folder_comes_back(folder, lost):
    folder.ask(questions(2))
    ids = folder.open()
    next(folder.path.glob(lost)).unlink()
    folder.ask(questions(2))
    assert folder.open() == ids


def test_processes_share_a_folder(folder, asker):
    script = (
        "import sys, pathlib; from tests.support.asking import Asker; name = sys.argv[1]\n"
        f"Asker(pathlib.Path({str(asker.responses)!r})).ask(None, [name+str(n) for n in range(9)],"
        f" provider='files', exchange={str(folder.path)!r}, session={{'work': name}})"
    )
    root = Path(__file__).parents[2]
    running = [subprocess.Popen([sys.executable, "-c", script, name], cwd=root) for name in "abc"]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert len(folder.open()) == 27


def test_models_share_a_folder(folder, asker):
    async def run():
        async with asker.session() as session:
            for name in "ab":
                config = ModelConfig(model=name, provider="files", exchange=folder.path)
                call = session.model(config, stage="judge").structured(question(name), Verdict)
                await asyncio.gather(call, return_exceptions=True)

    asyncio.run(run())
    assert folder.open().keys() == {"a", "b"}


def test_no_more_goes_out_than_the_budget_covers(folder):
    priced = {"price": {"input": 0, "output": 1000}, "params": {"max_tokens": 1000}}
    answers = folder.ask(questions(5), session={"budget_usd": 2.6}, **priced)
    assert verdicts(answers) == [WAITING] * 2 + ["StopRunError"] * 3
    assert len(folder.open()) == 2


@pytest.mark.parametrize(
    "written",
    [
        '{"tool_calls": [{"name": "read", "arguments": {"path": "a"}}]}',
        'I will read it.\n```json\n{"name": "read", "arguments": {"path": "a"}}\n```',
        '[{"tool": "read", "input": {"path": "a"}}]',
    ],
)
def test_the_tool_loop_goes_through_text(folder, written):
    first = question("q", tools=(TOOL,))
    folder.ask([first], schema=None)
    folder.reply(name := f"{folder.open()['q']}.txt", written[:-8].replace("}}", ""))
    assert verdicts(folder.ask([first], schema=None)) == [WAITING]
    folder.reply(name, written)
    reply = folder.ask([first], schema=None)[0].value
    (call,) = reply.tool_calls
    assert (call.name, call.arguments) == ("read", {"path": "a"})
    result = {"role": "tool", "tool_call_id": call.id, "content": "one\ntwo"}
    folder.ask([Request((*first.messages, reply.message, result), (TOOL,))], schema=None)
    text = (folder.path / "requests" / f"{folder.open()['q']}.txt").read_text()
    assert "===== RESULT OF read =====\n\none\ntwo" in text and "read: Reads a file." in text


def test_a_command_exits_3_until_the_replies_are_there(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = Path(__file__).parents[2] / "specs" / "demo" / "papers" / "momentum-restart"
    command = ["generate", str(paper), "--setting", "direct", "--json"]
    command += ["--model", "files:m", "--exchange", "exchange"]
    waiting = CliRunner().invoke(main, command)
    assert (waiting.exit_code, waiting.stdout) == (3, "")
    assert "1 reply is missing" in waiting.stderr
    (line,) = folder.lines()
    folder.reply(f"{line['custom_id']}.txt", any_valid_reply(line["body"]))
    assert CliRunner().invoke(main, command).exit_code == 0
    assert not folder.lines()
