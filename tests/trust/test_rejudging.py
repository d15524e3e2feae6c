import asyncio

import pytest

from rubric_assets.corpus.repository import Repository
from rubric_assets.trust.trial import run_trial
from rubric_assets.trust.variants.deriving import Variant, Variants
from rubric_assets.trust.variants.edits import Change, replace_lines
from tests.judging.samples import (
    FAIL,
    ScriptedModel,
    all_of,
    checklist,
    criteria_in,
    judge_with,
    many_files,
    ruling_by,
    word,
)

CHANGES = 8


def hollowed(number):
    path = f"part_{word(number)}.py"
    change = Change(f"Hollowed {path}", (replace_lines(path, 2, 2, ["    pass"]),))
    return Variant(f"v{number}", "harmful", "hollow_function", "", (("hollow_function", change),))


def trial_of(file_count, needs=lambda number: number, **options):
    """Criterion n passes while the body of function `needs(n)` is shown, and cites it."""

    def reply(request):
        shown = request.messages[-1]["content"]
        number = needs(next(n for n in range(file_count) if shown.endswith(word(n))))
        cited = {"path": f"part_{word(number)}.py", "quote": f"return value * {number}\n"}
        return {"citations": [cited], "verdict": "pass"} if cited["quote"] in shown else FAIL

    model = ScriptedModel(reply)
    rubric = checklist(*(f"There is {word(n)}" for n in range(file_count)))
    variants = Variants(
        Repository("good", many_files(file_count)), tuple(map(hollowed, range(CHANGES))), {}
    )
    trial = asyncio.run(run_trial(judge_with(model), rubric, variants, None, **options))
    return trial, len(model.requests) / file_count - 1


def turned(trial):
    return [trial.compare(judged).worse for _, judged in trial.variants]


@pytest.mark.parametrize("file_count", [CHANGES, 60])
def test_a_change_costs_a_quarter_of_a_judging_at_most_and_is_noticed(file_count):
    trial, judgings = trial_of(file_count)
    assert 0 < judgings <= CHANGES / 4
    assert turned(trial) == [[f"c{n}"] for n in range(CHANGES)]


def test_exact_asks_all_whose_evidence_changed_and_the_default_counts_those_it_does_not():
    # Each criterion is shown all of so small a repository.
    exact, judgings = trial_of(CHANGES, exact=True)
    assert (judgings, set(exact.n_not_asked.values())) == (CHANGES, {0})
    capped, judgings = trial_of(CHANGES)
    assert sum(capped.n_not_asked.values()) == CHANGES * (CHANGES - judgings)


def test_a_pass_is_never_kept_when_what_it_cited_has_changed():
    trial, _ = trial_of(CHANGES, needs=lambda number: (number + 5) % CHANGES)
    assert turned(trial) == [[f"c{(n - 5) % CHANGES}"] for n in range(CHANGES)]


@pytest.mark.parametrize(("exact", "asked"), [(False, 1), (True, CHANGES)])
def test_the_judge_that_reads_the_repository_is_asked_what_a_change_can_affect(exact, asked):
    def rule(text, request):
        number = next(n for n in range(CHANGES) if text.endswith(word(n)))
        cited = {"path": f"part_{word(number)}.py", "quote": f"return value * {number}\n"}
        return (
            {"citations": [cited], "verdict": "pass"} if cited["quote"] in all_of(request) else FAIL
        )

    model = ruling_by(rule)
    rubric = checklist(*(f"There is {word(n)}" for n in range(CHANGES)))
    variants = Variants(Repository("good", many_files(CHANGES)), (hollowed(2), hollowed(5)), {})
    judge = judge_with(model, evidence="repository")
    trial = asyncio.run(run_trial(judge, rubric, variants, None, exact=exact))
    assert turned(trial) == [["c2"], ["c5"]]
    assert [len(criteria_in(request)) for request in model.requests] == [CHANGES, asked, asked]
    assert set(trial.n_not_asked.values()) == {CHANGES - asked}
