import json
import re

import pytest

from rubric_assets.errors import CallError
from tests.support.writer import tool_call

READ = tool_call("read_file", path="paper.md")
GOOD = '{"criteria": [{"text": "Ties are broken at random.", "importance": 3}]}'


def save(content):
    return tool_call("write_file", path="rubric.json", content=content)


def script(*turns):
    """Plays the turns in order, and then keeps closing."""
    remaining = iter(turns)
    return lambda body: next(remaining, "Done.")


def told(requests, turn):
    return requests[turn]["messages"][-1]["content"]


def test_the_agent_searches_writes_checks_and_edits(write, paper):
    written, requests = write(
        paper,
        "scaffold",
        script(
            READ,
            tool_call("search", query="BERNOULLI"),
            save(GOOD.replace("3", "9")),
            tool_call("check_rubric"),
            tool_call("edit_file", path="./rubric.json", old="9", new="4"),
            tool_call("read_file", path="example.json"),
        ),
    )
    assert "five arms" in told(requests, 2)
    assert "criteria 1 importance" in told(requests, 4)
    assert "bootstrap sample" in told(requests, 6)
    assert [(c.text, c.weight) for c in written.rubric.criteria] == [
        ("Ties are broken at random.", 4)
    ]
    assert written.transcript[-1]["content"] == "Done."
    assert len(written.transcript) == 2 + 6 * 2 + 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (tool_call("shell"), "there is no tool 'shell'"),
        (tool_call("read_file"), "path: Field required"),
        (tool_call("read_file", path="paper.md", part=4), "parts 1 to 1"),
        (tool_call("read_file", path="../../x"), "inside the workspace"),
        (tool_call("write_file", path="/x", content=""), "inside the workspace"),
        (tool_call("write_file", path="a/../paper.md", content=""), "read-only"),
        (tool_call("edit_file", path="example.json", old="tree", new=""), "exactly once"),
        (tool_call("add_criteria", criteria=[{"text": "T", "importance": 6}]), "importance"),
    ],
)
def test_a_mistake_is_told_to_the_agent_which_goes_on(write, paper, mistake, message):
    written, requests = write(paper, "scaffold", script(mistake, READ, save(GOOD)))
    assert message in told(requests, 1)
    assert len(written.rubric.criteria) == 1


@pytest.mark.parametrize("draft", [GOOD[:40], GOOD.replace("3", "3.5"), "[]"])
def test_closing_on_a_bad_rubric_is_refused(write, paper, draft):
    written, requests = write(paper, "scaffold", script(READ, save(draft), "Done.", save(GOOD)))
    assert "You cannot close yet: rubric.json is not valid" in told(requests, 3)
    assert written.rubric.criteria[0].weight == 3


def test_latex_survives_in_the_file(write, paper):
    latex = r"The loss is $\frac{\beta}{\alpha} \times \theta$."
    draft = GOOD.replace("Ties are broken at random.", latex)
    written, _ = write(paper, "scaffold", script(READ, save(draft)))
    assert written.rubric.criteria[0].text == latex


def test_the_step_limit_gives_no_half_rubric(write, paper):
    asked = []

    def respond(body):
        asked.append(body)
        return save(GOOD)

    with pytest.raises(CallError, match="step limit of 5"):
        write(paper, "scaffold", respond, max_steps=5)
    assert len(asked) == 5
    assert "Turns left: 1" in told(asked, 4)


def test_an_agent_that_skips_parts_is_handed_them(write, long_paper):
    written, requests = write(long_paper, "scaffold", script(save(GOOD)), context_tokens=2400)
    assert len(set(re.findall(r"marker\d+x\d+z", json.dumps(requests)))) == 120
    assert any("were dropped" in message["content"] for message in written.transcript)


def test_many_reads_in_one_turn_do_not_overflow(write, long_paper):
    reads = [tool_call("read_file", path="paper.md", part=n)["tool_calls"][0] for n in range(1, 6)]
    greedy = {"tool_calls": [call | {"id": f"call{n}"} for n, call in enumerate(reads)]}
    _, requests = write(long_paper, "scaffold", script(greedy, save(GOOD)), context_tokens=2400)
    assert "no room" in told(requests, 1)
    assert len(set(re.findall(r"marker\d+x\d+z", json.dumps(requests)))) == 120


def test_a_draft_longer_than_the_memory_is_kept_in_the_workspace(write, paper):
    criteria = [{"text": f"Setting {n} is implemented.", "importance": 2} for n in range(300)]
    turns = script(READ, tool_call("add_criteria", criteria=criteria))
    written, requests = write(paper, "scaffold", turns, context_tokens=3000)
    assert len(written.rubric.criteria) == 300
    assert told(requests, 2) == "rubric.json now has 300 criteria."
    assert "Setting 299" not in json.dumps(requests)


def test_raising_the_step_limit_replays_the_turns_before_the_warnings(write, paper):
    def respond(body):
        turn = len(body["messages"]) // 2
        return [READ, *[save(GOOD)] * 9, "Done."][turn - 1]

    with pytest.raises(CallError, match="step limit"):
        write(paper, "scaffold", respond, max_steps=10)
    written, requests = write(paper, "scaffold", respond, max_steps=20)
    assert (len(written.call_ids), len(requests)) == (11, 4)
