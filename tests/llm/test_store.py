"""Nothing lost, nothing twice."""

import asyncio
import errno
import json
import shutil
from types import SimpleNamespace

import duckdb
import pytest

from rubric_assets.errors import StopRunError
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.ledger import Usage, ledger_files, usage
from rubric_assets.llm.store import ResponseStore
from rubric_assets.warehouse.ledger_tables import LEDGER_TABLES
from tests.support.asking import FAIL, Verdict, asked, question, questions, verdicts
from tests.support.server import LoopbackServer, completion, error


def test_three_repeats_are_three_calls_and_a_rerun_makes_none(asker, server):
    repeats = [question("q", repeat=repeat) for repeat in range(3)]
    first = asker.ask(server.base_url, repeats, params={"seed": 7})
    limits = {"concurrency": 1, "price": {"input": 1, "output": 1}, "api_key_env": "OTHER"}
    assert asker.ask(f"{server.base_url}/", repeats, params={"seed": 7}, **limits) == first
    assert sorted(body["seed"] for body in server.requests) == [7, 8, 9]


def test_identical_requests_at_once_are_paid_once(asker, server):
    assert len({answer.call_ids for answer in asker.ask(server.base_url, ["q"] * 20)}) == 1
    assert server.calls == 1


def test_whatever_can_change_the_reply_is_another_call(asker, server):
    asker.one(server.base_url)
    asker.one(server.base_url, model="other")
    asker.one(server.base_url, params={"temperature": 0})
    asker.one(server.base_url, schema=None)
    assert server.calls == 4


def test_two_endpoints_with_one_name_differ_unless_the_revision_is_named(asker, server):
    with LoopbackServer(lambda body: FAIL) as other:
        assert verdicts([asker.one(server.base_url), asker.one(other.base_url)]) == ["pass", "fail"]
        assert asker.one(server.base_url, revision="v1") == asker.one(other.base_url, revision="v1")
        assert other.calls == 1


def test_a_changed_address_in_the_environment_is_warned_about(asker, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    first = asker.one(None)
    with LoopbackServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.base_url)
        assert asker.one(None) == first
    assert "write base_url in the spec" in asker.warnings[0]


def test_replies_keyed_by_the_address_in_the_environment_are_found(asker, server, monkeypatch):
    released = asker.one(server.base_url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    assert asker.one(None, session={"former_base_url": server.base_url}) == released
    assert server.calls == 1


def test_offline_replays_a_copy_of_the_store_and_calls_nobody(asker, server, tmp_path):
    first = asker.ask(server.base_url, questions(3))
    asker.ledger()
    asker.responses = shutil.copytree(asker.responses, tmp_path / "colleague")
    *replayed, missing = asker.ask(server.base_url, questions(4), session={"offline": True})
    assert replayed == first and server.calls == 3
    assert isinstance(missing, StopRunError) and "offline" in str(missing)
    config = ModelConfig(model="m", base_url=server.base_url)
    stored = [asker.session().is_stored(config, question(q), Verdict) for q in ("q0", "q3")]
    assert stored == [True, False]


def test_calls_in_flight_are_stored_when_the_run_stops_and_its_tasks_are_cancelled(asker, server):
    async def respond(body):
        await asyncio.sleep(0.05 if asked(body) == "q3" else 0.2)
        return error(401, "Revoked") if asked(body) == "q3" else FAIL

    async def run():
        async with asker.session() as session, asyncio.TaskGroup() as group:
            config = ModelConfig(model="m", base_url=server.base_url, concurrency=4)
            model = session.model(config, stage="judge")
            for text in questions(50):
                group.create_task(model.structured(question(text), Verdict))

    server.respond = respond
    with pytest.raises(ExceptionGroup):
        asyncio.run(run())
    assert (server.calls, len(asker.ledger())) == (4, 3)


def test_a_nearly_full_disk_stops_the_run_before_anything_is_paid(asker, server, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert "disk is full" in str(asker.one(server.base_url))
    assert server.calls == 0


def test_a_disk_that_fills_up_loses_only_the_calls_in_flight(asker, server, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    asker.ask(server.base_url, questions(3))
    with monkeypatch.context() as full:
        full.setattr("os.fsync", no_space)
        answers = asker.ask(server.base_url, questions(20), concurrency=2)
    assert verdicts(answers) == ["pass"] * 3 + ["StopRunError"] * 17
    assert "No space left" in str(answers[-1])
    with (asker.responses / "live" / "journal.v1").open("a") as journal:
        journal.write('\n["hold", "cut sh')
    assert verdicts(asker.ask(server.base_url, questions(20))) == ["pass"] * 20
    assert server.calls <= 22 and len(asker.ledger()) == 20


@pytest.mark.parametrize(("content", "words"), [("{", "damaged"), ('{"format": 3}', "upgrade")])
def test_an_unreadable_reply_is_named_and_not_paid_again(asker, server, content, words):
    asker.one(server.base_url)
    (path,) = asker.responses.glob("fresh/*.json")
    path.write_text(content)
    stop = str(asker.one(server.base_url))
    assert str(path) in stop and words in stop and server.calls == 1


def test_the_ledger_has_each_call_as_its_columns_describe(asker, server):
    assert asker.ledger() == []
    raw = completion(FAIL, usage={"prompt_tokens": 1000, "completion_tokens": 100})
    server.respond = lambda body: raw
    answers = asker.ask(server.base_url, questions(2), price={"input": 2.5, "output": 15})
    row = asker.ledger()[0]
    assert (row["experiment"], row["stage"], row["paper"], row["model"]) == (
        "study",
        "judge",
        "p",
        "m",
    )
    assert json.loads(row["raw_reply"]) == raw.body and row["latency_s"] > 0
    described = (
        duckdb.connect().sql(f"DESCRIBE FROM '{ledger_files(asker.responses)[0]}'").fetchall()
    )
    declared = LEDGER_TABLES["llm_calls"][1]
    assert [column[:2] for column in described] == [(n, kind) for n, (kind, _) in declared.items()]
    ids = [*answers[0].call_ids, *answers[1].call_ids, *answers[0].call_ids]
    assert usage(asker.responses, ids) == Usage(2, 2000, 200, pytest.approx(0.008))
    assert usage(asker.responses, [*ids, "absent"]) == Usage(3, None, None, None)


def test_a_kill_while_the_ledger_is_written_neither_drops_nor_doubles_a_call(
    asker, server, monkeypatch
):
    asker.ask(server.base_url, questions(5))
    file_away, moved = ResponseStore.file_away, []

    def die_on_the_third(store, key):
        moved.append(key)
        if len(moved) == 3:
            raise KeyboardInterrupt
        file_away(store, key)

    monkeypatch.setattr(ResponseStore, "file_away", die_on_the_third)
    with pytest.raises(KeyboardInterrupt):
        asker.ledger()
    asker.ask(server.base_url, questions(7))
    ids = [row["call_id"] for row in asker.ledger()]
    assert len(ids) == len(set(ids)) == server.calls == 7
    assert ledger_files(asker.responses) == ledger_files(asker.responses)
