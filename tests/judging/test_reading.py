"""The judge that reads the repository."""

import asyncio
from dataclasses import replace

import pytest

from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.errors import CallError, RepliesPendingError
from rubric_assets.judging.changes import Earlier, file_marks
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.replies import BatchRulings
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.options import defaults_of
from rubric_assets.study.forecast import forecast_calls
from tests.judging.samples import (
    FAIL,
    FILES,
    MOMENTUM,
    PASS,
    REPOSITORY,
    ScriptedModel,
    all_of,
    checklist,
    criteria_in,
    judged,
    ruling_by,
    word,
)

SMALL = {"context_tokens": 32_000}
LARGE = Repository(
    "large",
    {
        f"src/{word(n)}.py": f"def {word(n)}():\n"
        + "".join(f"    {word(n)}_step = {word(k)}({n})\n" for k in range(500, 600))
        for n in range(60)
    },
)


def reader(*models, **options):
    """With no embedder, so that any use of one fails."""
    named = {model.config.model: model for model in models}
    return Judge(JudgeOptions(model=next(iter(named)), **options), named, None)


def numbered(count):
    return checklist(*(f"There is {word(n)}" for n in range(count)))


def test_the_default_follows_the_version_of_the_spec():
    assert JudgeOptions(model="m").evidence == "repository"
    assert JudgeOptions().evidence == JudgeOptions(model="m", grouped=True).evidence == "passages"
    with defaults_of(1):
        assert JudgeOptions(model="m").evidence == "passages"


def test_all_batches_share_the_whole_repository_as_their_prefix():
    model = ruling_by(lambda *_: PASS)
    repository = replace(REPOSITORY, skipped=(Skipped("results/plot.png", "image or media"),))
    judgments = judged(reader(model), numbered(90), repository)
    assert [len(criteria_in(request)) for request in model.requests] == [30, 30, 30]
    prefix = model.requests[0].messages[:-1]
    assert all(request.messages[:-1] == prefix for request in model.requests)
    assert all(text.strip() in prefix[1]["content"] for text in FILES.values())
    assert "results/: accuracy.csv, plot.png [image or media]" in prefix[1]["content"]
    assert {(j.verdict, j.finding, j.citations[0].start_line) for j in judgments} == {
        ("pass", "met", 2)
    }


def test_a_repository_that_does_not_fit_gives_each_criterion_its_file_whole():
    model = ruling_by(lambda *_: FAIL, **SMALL)
    judged(reader(model), checklist(*(f"There is {word(n)}" for n in (7, 33, 59))), LARGE)
    (request,) = model.requests
    assert request_tokens(request) < 32_000 < sum(map(len, LARGE.files.values())) / 4
    assert all(LARGE.files[f"src/{word(n)}.py"].strip() in all_of(request) for n in (7, 33, 59))
    assert all(path.removeprefix("src/") in all_of(request) for path in LARGE.files)


@pytest.mark.parametrize(
    "asks",
    [
        {"read": [f"src/{word(58)}.py"]},
        {"read": [f"./SRC/{word(58)}.py:1-3"]},
        {"read": f"{word(58)}.py:2"},
        {"search": [f"{word(500)}(58)".upper()]},
    ],
)
def test_it_looks_before_it_fails_and_open_criteria_share_a_request(asks):
    line = f"{word(58)}_step = {word(500)}(58)"
    cited = {"citations": [{"path": f"src/{word(58)}.py", "quote": line}]}

    def rule(text, request):
        if "hidden" not in text:
            return FAIL
        return PASS | cited if line in all_of(request) else FAIL | asks

    model = ruling_by(rule, **SMALL)
    texts = ["A hidden step", *(f"There is {word(0)}, {n}" for n in "abcdefghijkl"), "Also hidden"]
    first, second, *_, last = judged(reader(model), checklist(*texts), LARGE)
    assert (first.verdict, second.verdict, last.verdict) == ("pass", "fail", "pass")
    assert (len(first.call_ids), len(second.call_ids), first.citations[0].start_line) == (2, 1, 2)
    assert [criteria_in(r) for r in model.requests[2:]] == [["A hidden step", "Also hidden"]]


@pytest.mark.parametrize(
    "asks", [{"read": ["../../secret.txt", "/x/y", "optimiser.py"]}, {"search": ["(a+)+$", "0.9"]}]
)
def test_a_look_up_that_holds_nothing_new_costs_no_call(asks):
    model = ruling_by(lambda *_: FAIL | asks)
    (judgment,) = judged(reader(model), checklist(MOMENTUM))
    assert (judgment.finding, len(model.requests)) == ("absent", 1)


def test_the_view_makes_way_for_look_ups_that_do_not_fit_beside_it():
    def rule(text, request):
        """Each criterion needs one file that the view has, and one of its own that it lacks."""
        shown = in_whole(model.requests[0])
        own = sorted(LARGE.files.keys() - shown)[int(text[-1])]
        needed = own, min(shown)
        if set(needed) <= in_whole(request):
            return PASS | {"citations": [{"path": own, "quote": LARGE.files[own].split("\n")[0]}]}
        return FAIL | {"read": list(needed)}

    def in_whole(request):
        sent = all_of(request)
        return {path for path, text in LARGE.files.items() if text.strip() in sent}

    model = ruling_by(rule, **SMALL)
    judgments = judged(reader(model), checklist(*(f"Hidden {n}" for n in range(10))), LARGE)
    assert {(j.verdict, j.doubtful, j.unsupported) for j in judgments} == {("pass", False, False)}
    _, second = model.requests
    assert request_tokens(second) < 32_000


def test_look_ups_end_and_stay_within_the_plan():
    def rule(text, request):
        return FAIL | {"read": [f"{word(50 + len(model.requests))}.py"]}

    model = ruling_by(rule, **SMALL)
    judge, rubric = reader(model), numbered(12)
    calls = judge.planned_calls(rubric, LARGE)
    first, *others = forecast_calls(calls, {"scripted": model.config}, None, set())
    plan = sum(others, first)
    assert all(judgment.doubtful for judgment in judged(judge, rubric, LARGE))
    assert [call.request for call in calls] == model.requests[:2]
    assert (plan.calls.low, len(model.requests), plan.calls.high) == (2, 6, 6)
    sent = sum(request_tokens(request, BatchRulings) for request in model.requests)
    assert plan.input_tokens.low < sent < plan.input_tokens.high
    prefix = replace(calls[0].request, messages=calls[0].request.messages[:-1])
    assert plan.cached_tokens.low == request_tokens(prefix, BatchRulings)


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        (PASS | {"verdict": "fail", "finding": "Differs"}, ("fail", "differs", False)),
        (FAIL | {"finding": "differs"}, ("fail", "differs", True)),
        (FAIL | {"finding": "not shown"}, ("fail", "not_shown", False)),
        (FAIL | {"finding": "met"}, ("fail", "absent", True)),
        (PASS | {"finding": "differs"}, ("pass", "met", True)),
        (PASS | {"doubtful": True}, ("pass", "met", True)),
        (
            PASS | {"finding": "met", "citations": [{"path": "README.md", "quote": "Dropout"}]},
            ("fail", "absent", False),
        ),
    ],
)
def test_the_finding_agrees_with_the_verdict_and_a_difference_needs_its_line(ruling, expected):
    (judgment,) = judged(reader(ruling_by(lambda *_: ruling)), checklist(MOMENTUM))
    assert (judgment.verdict, judgment.finding, judgment.doubtful) == expected


def test_one_criterion_that_the_endpoint_fails_on_costs_no_other_its_verdict():
    def rule(text, request):
        if word(11) in text:
            raise CallError("refused")
        return PASS

    judgments = judged(reader(ruling_by(rule)), numbered(20))
    assert [n for n, j in enumerate(judgments) if j.verdict != "pass"] == [11]
    assert (judgments[11].verdict, judgments[11].finding) == ("error", None)


def test_an_endpoint_that_fails_on_all_is_not_asked_about_each():
    def refuse(*_):
        raise CallError("too long")

    model = ruling_by(refuse)
    assert {j.verdict for j in judged(reader(model), numbered(40))} == {"error"}
    assert len(model.requests) == 1 + 2 + 4


def test_rulings_go_by_their_numbers_and_those_left_out_are_asked_again():
    def reply(request):
        rulings = [
            (PASS if text.endswith(word(1)) else FAIL) | {"criterion": f"Criterion {n}"}
            for n, text in enumerate(criteria_in(request)[:3], 1)
        ]
        return {"rulings": rulings[1:] + rulings[:1]}

    model = ScriptedModel(reply)
    judgments = judged(reader(model), numbered(5))
    assert [j.verdict for j in judgments] == ["fail", "pass", "fail", "fail", "fail"]
    assert ["rules on 3 of 5" in warning for warning in model.warnings] == [True]
    assert len(model.requests) == 2


@pytest.mark.parametrize("numbers", [[0, 1], [1, 1], [1, 3], []])
def test_rulings_that_could_go_to_the_wrong_criterion_are_refused(numbers):
    reply = BatchRulings.model_validate({"rulings": [PASS | {"criterion": n} for n in numbers]})
    with pytest.raises(ValueError, match="numbered from 1 to 2"):
        reply.by_number(2)


def test_all_requests_go_out_before_waiting():
    def pending(request):
        raise RepliesPendingError("out")

    model = ScriptedModel(pending)
    with pytest.raises(RepliesPendingError):
        judged(reader(model, repeats=2), numbered(90))
    assert len(model.requests) == 6


def test_only_doubt_is_escalated():
    weak = ruling_by(lambda text, _: FAIL | {"doubtful": word(1) in text})
    strong = ruling_by(lambda *_: PASS, "strong")
    judgments = judged(reader(weak, strong, escalate_to="strong"), numbered(3))
    assert [(j.verdict, j.escalated) for j in judgments] == [
        ("fail", False),
        ("pass", True),
        ("fail", False),
    ]


PROJECT = {
    "README.md": "Run main.\n",
    "main.py": "import model\nimport plots\n",
    "model.py": "import layers\nnet = layers.dense\n",
    "layers.py": "dense = read('sizes.csv')\n",
    "sizes.csv": "64\n",
    "plots.py": "draw = 2\n",
    "settings.yaml": "rate: 1\n",
}


@pytest.mark.parametrize(
    ("changed", "asked"),
    [
        ({}, []),
        ({"README.md": "Run main.py.\n"}, []),
        ({"run.log": "done\n"}, []),
        ({"plots.py": "draw = 2\nmore = 3\n"}, ["plots", "lacking"]),
        ({"layers.py": "dense = 0\n"}, ["model", "lacking"]),
        ({"layers.py": None}, ["model", "lacking"]),
        ({"main.py": "import plots\n"}, ["model", "plots", "lacking"]),
        ({"sizes.csv": "32\n"}, ["model", "lacking"]),
        ({"hparams.py": "rate = 2\n"}, ["model", "plots", "lacking"]),
        ({"new.py": "other = 1\n"}, ["lacking"]),
        ({"settings.yaml": "rate: 2\n"}, ["model", "plots", "lacking"]),
    ],
)
def test_after_a_change_only_what_it_can_affect_is_asked_again(changed, asked):
    def rule(name, request):
        cited = {"path": f"{name}.py", "quote": PROJECT.get(f"{name}.py")}
        return FAIL if name == "lacking" else PASS | {"citations": [cited]}

    model, rubric = ruling_by(rule), checklist("model", "plots", "lacking")
    judge, before = reader(model), Repository("before", PROJECT)
    earlier = Earlier(judged(judge, rubric, before), file_marks(before))
    after = Repository("after", {p: text for p, text in (PROJECT | changed).items() if text})
    planned = judge.planned_calls(rubric, after, earlier=earlier)
    judgments = asyncio.run(judge.judge(rubric, after, earlier=earlier))
    assert [text for request in model.requests[1:] for text in criteria_in(request)] == asked
    assert [call.request for call in planned] == model.requests[1:]
    assert [j.verdict for j in judgments] == ["pass", "pass", "fail"]
