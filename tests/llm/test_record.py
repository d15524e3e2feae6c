"""Each request is kept beside its reply, and what is lost of the ledger is written again."""

import json
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.llm.ledger import counted_by_experiment, ledger_tables
from rubric_assets.llm.texts import Texts
from rubric_assets.project import Project
from rubric_assets.warehouse.publish import is_current, publish
from rubric_assets.warehouse.querying import query
from tests.support.asking import PASS, Asker, question, questions, verdicts
from tests.support.server import completion

DOLLAR_A_CALL = {"input": 0, "output": 1e6}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def asker(project, server):
    usage = {"prompt_tokens": 10**6, "completion_tokens": 1}
    server.respond = lambda body: completion(PASS, usage=usage)
    return Asker(project.responses)


def prose(seed, paragraphs):
    chance = random.Random(seed)
    return "\n\n".join(f'"é\\n" {chance.randbytes(200).hex()}' for _ in range(paragraphs))


def published(project, sql):
    publish(project, ledger_tables, lambda warning: None)
    return query(project.database, sql)


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


PARTS = ["\n", "\n\n", "\n<<< a1 x", "\n>>> a1", "\n[...", '"}], ', "\\", "x" * 150, "\ud800", "论"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=60).map("".join), max_size=3))
def test_any_request_is_given_back_byte_for_byte(tmp_path_factory, contents):
    texts = Texts(tmp_path_factory.getbasetemp() / "texts")
    request = json.dumps({"messages": [{"role": "user", "content": c * 9} for c in contents]})
    assert texts.written_out(texts.outline(request)) == request


def test_a_long_text_is_stored_once_even_when_edited(tmp_path):
    repository = prose(0, 500)
    for number, text in enumerate([repository] * 20 + [f"An edit.\n\n{repository}"]):
        messages = [{"role": "user", "content": each} for each in (text, f"Criterion {number}")]
        assert len(Texts(tmp_path).outline(json.dumps({"messages": messages}))) < 200
    assert size(tmp_path) < 1.15 * len(repository)


def test_show_and_sql_give_what_the_server_received(asker, server, project, rubrics):
    texts = ["short", prose(1, 5), prose(2, 700)]
    answers = [asker.one(server.base_url, text, params={"seed": 1}) for text in texts]
    rows = published(project, "SELECT call_id, request, messages FROM llm_requests")
    in_sql = {row["call_id"]: row for row in rows}
    for answer, received in zip(answers, server.requests, strict=True):
        (call_id,) = answer.call_ids
        shown = json.loads(rubrics("show", call_id[:10].upper(), "--json").stdout)
        assert (shown["messages"], shown["reply"]) == (received["messages"], PASS)
        assert shown["request"] == json.loads(in_sql[call_id]["request"]) == received
        assert json.loads(in_sql[call_id]["messages"]) == received["messages"]
    of_one = f"FROM requests_of((SELECT list(call_id) FROM llm_calls WHERE call_id = '{call_id}'))"
    assert query(project.database, of_one) == [in_sql[call_id]]
    assert f"--- user\nshort\n\n--- reply\n{PASS}" in rubrics("show", *answers[0].call_ids).stdout


@pytest.mark.parametrize(("call_id", "words"), [("../x", "not a call's id"), ("abc", "no call")])
def test_show_names_an_id_that_it_cannot_find(rubrics, call_id, words):
    result = rubrics("show", call_id)
    assert result.exit_code == 1 and words in result.stderr


def test_a_reply_in_format_1_has_no_request_until_it_is_replayed(asker, server, project, rubrics):
    first = asker.one(server.base_url)
    (path,) = project.responses.glob("fresh/*.json")
    fields = json.loads(path.read_text()) | {"format": 1}
    del fields["packed_outline"]
    path.write_text(json.dumps(fields))
    assert "format 1" in rubrics("show", *first.call_ids).stdout
    assert published(project, "FROM llm_requests") == []
    assert asker.one(server.base_url, session={"offline": True}) == first
    shown = json.loads(rubrics("show", *first.call_ids, "--json").stdout)
    assert [shown["request"]] == server.requests
    shutil.rmtree(project.responses / "ledger")
    assert len(published(project, "FROM llm_requests")) == 1


def test_a_lost_text_is_named_and_stops_nothing(asker, server, project, rubrics):
    answer = asker.one(server.base_url, prose(1, 1))
    (path,) = (p for p in project.responses.glob("texts/*/*") if "u00e9" in p.read_text())
    path.write_text("")
    assert str(path) in rubrics("show", *answer.call_ids).stderr
    assert published(project, "SELECT request FROM llm_requests") == [{"request": None}]


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "all deleted": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["00000000*", "00000001*", "texts/00000000*"])
def test_the_ledger_is_written_again_from_the_replies(asker, server, project, damage, pattern):
    for count in (2, 3):
        asked = [prose(0, 1) + text for text in questions(count)]
        asker.ask(server.base_url, asked, price=DOLLAR_A_CALL)
        ledger_tables(project.responses)
    DAMAGE[damage](next((project.responses / "ledger").glob(pattern)))
    sql = (
        "SELECT sum(cost_usd) AS usd, count(request) AS n FROM llm_calls JOIN llm_requests"
        " USING (call_id)"
    )
    assert published(project, sql) == [{"usd": 3, "n": 3}]
    assert counted_by_experiment(project.responses) == {"study": 3}


@pytest.mark.parametrize("kept", [0, 10, 34])
def test_a_journal_without_its_start_still_holds_the_budget(asker, server, project, kept):
    options = {"price": DOLLAR_A_CALL, "concurrency": 1, "session": {"budget_usd": 3.5}}
    requests = [question(text, reply_tokens=1) for text in questions(5)]
    asker.ask(server.base_url, requests[:2], **options)
    journal = project.responses / "live" / "journal.v1"
    journal.write_bytes(journal.read_bytes()[:kept])
    answers = asker.ask(server.base_url, requests, **options)
    assert verdicts(answers) == ["pass"] * 3 + ["StopRunError"] * 2


@pytest.mark.parametrize("kept", [0, 100, 20_000])
def test_a_snapshot_that_was_cut_short_is_built_again(asker, server, project, rubrics, kept):
    asker.one(server.base_url)
    published(project, "FROM llm_calls")
    project.database.write_bytes(project.database.read_bytes()[:kept])
    assert "rubrics run" in rubrics("sql", "FROM llm_calls").stderr
    assert not is_current(project, ledger_tables)
    assert len(published(project, "FROM llm_calls")) == 1
