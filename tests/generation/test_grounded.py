import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.errors import CallError
from rubric_assets.generation.grounded.checking import Covered
from rubric_assets.generation.grounded.weights import weighed
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.quotes import QuoteFinder
from rubric_assets.generation.write import estimate
from rubric_assets.llm.config import ModelConfig
from rubric_assets.rubric.model import Criterion
from rubric_assets.warehouse import rubric_rows

CODE, RUN, RESULT = "Code Development", "Code Execution", "Result Analysis"
PAPER = Paper(
    "p",
    "Damped Steps",
    (
        Section("2. Method", "We do not clip the gra-\ndient. The rate is $\\eta = 0.15$ here."),
        Section("3. Results", "Damping halves the error.\n\nTable 1: Error by method."),
        Section("A. Details", "All runs use a rate of 0.2.\n\n我们用随机梯度下降法训练网络。"),
    ),
)


def part(id_, name, set_aside=None):
    return {"id": id_, "kind": "component", "name": name, "importance": 3, "set_aside": set_aside}


def item(part, text, quote, category=CODE):
    return {"part": part, "text": text, "quote": quote, "category": category, "importance": 3}


def draft(stock=(), criteria=(), contradictions=(), results_percent=40):
    return json.dumps(locals())


def in_turn(*replies):
    remaining = iter(replies)
    return lambda body: next(remaining)


NO_CLIPPING = item("m", "Gradients are not clipped.", "we do not clip the gradient")
STOCK = [part("m", "Method"), part("t", "Table 1", "It needs a cluster.")]


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("“we do not  clip the gradient”", "We do not clip the gra- dient."),
        ("We do ... clip the gradient", "We do not clip the gra- dient."),
        (r"The rate is \eta=0.15", r"The rate is $\eta = 0.15$"),
        ("用随机梯度下降法训练", "用随机梯度下降法训练"),
        (r"The rate is \eta=0.1", None),
        (r"The rate is \eta=015", None),
        ("All runs use a rate of 0", None),
        ("We do clip the gradient", None),
        ("We do not clip ... halves the error", None),
        ("rate", None),
        ("...", None),
    ],
)
def test_a_quote_is_found_in_the_papers_own_words_or_not_at_all(quote, found):
    result = QuoteFinder(PAPER).find(quote)
    assert (result and result.quote) == found


def test_a_sound_draft_takes_one_call_and_keeps_its_quotes_through_rows(write):
    clash = {
        "text": "Two rates.",
        "quote": "The rate is eta = 0.15",
        "other_quote": "a rate of 0.2",
    }
    written, requests = write(PAPER, "grounded", in_turn(draft(STOCK, [NO_CLIPPING], [clash])))
    rubric = written.rubric
    assert len(requests) == 1
    assert "tools" not in requests[0]
    assert [(c.weight, c.place) for c in rubric.criteria] == [(100, "2. Method")]
    assert [(n.kind, n.text, n.other_place) for n in rubric.notes] == [
        ("contradiction", "Two rates.", "A. Details"),
        ("set_aside", "Table 1: It needs a cluster.", ""),
    ]
    rows = rubric_rows.criterion_rows("p", "r", rubric)
    assert rubric_rows.rubric_from_rows(rows, "weights").criteria == rubric.criteria
    assert rubric_rows.notes_from_rows(rubric_rows.note_rows("p", "r", rubric)) == rubric.notes


def test_what_the_paper_does_not_bear_out_is_repaired_or_dropped(write):
    invented = item("m", "It uses dropout.", "We apply dropout everywhere.")
    halved = item("r", "The error halves.", "The error is halved by damping.", RESULT)
    first = draft(
        [STOCK[0], part("r", "Error"), part("x", "Cost")], [NO_CLIPPING, invented, halved]
    )
    repair = draft([], [halved | {"quote": "Damping halves the error."}, invented])
    written, requests = write(PAPER, "grounded", in_turn(first, repair))
    asked = requests[1]["messages"][-1]["content"]
    assert "It uses dropout." in asked
    assert "set aside: Table 1" in asked
    assert "Gradients are not clipped" not in asked
    assert [c.text for c in written.rubric.criteria] == [NO_CLIPPING["text"], halved["text"]]
    assert [(n.kind, n.text.split(":")[0]) for n in written.rubric.notes] == [
        ("set_aside", "Cost"),
        ("set_aside", "Table 1"),
        ("dropped", "Its quote is not in the paper"),
    ]
    assert len(written.call_ids) == 2


@pytest.mark.parametrize(
    "bad",
    [
        draft(STOCK, [NO_CLIPPING | {"part": "nowhere"}]),
        draft(STOCK, [NO_CLIPPING | {"quote": "Nothing of the kind."}]),
        draft(STOCK * 2, [NO_CLIPPING]),
        draft(STOCK, [NO_CLIPPING], results_percent=0.35),
    ],
)
def test_no_rubric_comes_of_drafts_that_stay_unsound(write, bad):
    with pytest.raises(CallError):
        write(PAPER, "grounded", lambda body: bad)


def covered(name, importance, category, count=1):
    criteria = tuple(Criterion("", f"{name} {n}", 3, category) for n in range(count))
    return Covered(name, importance, criteria)


def test_ten_small_criteria_do_not_outweigh_the_headline():
    parts = [covered("details", 2, CODE, 10), covered("method", 5, CODE)]
    rubric = weighed([*parts, covered("run", 5, RUN), covered("headline", 5, RESULT)], 35, ())
    # Code has 100 - 15 - 35 points, which its parts share 2 to 8.
    assert [c.weight for c in rubric.criteria] == [*[1] * 10, 40, 15, 35]


@given(
    st.lists(
        st.tuples(st.integers(1, 5), st.sampled_from([CODE, RUN, RESULT]), st.integers(1, 30)),
        min_size=1,
        max_size=6,
    ),
    st.integers(0, 100),
)
def test_points_add_up_and_every_criterion_is_kept_or_reported(shapes, percent):
    rubric = weighed([covered(f"p{n}", *shape) for n, shape in enumerate(shapes)], percent, ())
    assert len(rubric.criteria) <= 100
    assert len(rubric.criteria) + len(rubric.notes) == sum(count for *_, count in shapes)
    assert sum(c.weight for c in rubric.criteria) == pytest.approx(100, abs=0.51)


def test_a_long_paper_is_read_whole_as_estimated(write, long_paper):
    written, requests = write(long_paper, "grounded", context_tokens=4500)
    assert len(set(re.findall(r"marker\d+x\d+z", json.dumps(requests)))) == 120
    assert written.by_passages
    assert all(c.quote in long_paper.text for c in written.rubric.criteria)
    config = ModelConfig(model="m", context_tokens=4500)
    planned = estimate(long_paper, SETTINGS["grounded"], config, GenerateOptions())
    assert 1 < planned.calls.low <= len(requests) <= planned.calls.high


def test_a_small_models_criterion_quotes_the_sentence_that_it_came_from(write):
    text = "We shuffle the data twice. We freeze the first layer. Runs take an hour."
    paper = Paper("p", "Small", (Section("2. Method", text),))
    reply = json.dumps({"criterion": "The code freeze the first layer.", "importance": 4})
    written, _ = write(paper, "grounded", lambda body: reply, stepwise=True)
    assert [(c.quote, c.place, c.weight) for c in written.rubric.criteria] == [
        ("We freeze the first layer.", "2. Method", 100)
    ]


def test_results_weigh_the_mean_of_the_models_share_and_the_papers(write):
    # Half of this paper is results, which gives them 10% plus half of that half.
    sections = (
        Section("2. Method", "We do not clip the gradient."),
        Section("3. Results", "Damping halves the error so."),
    )
    halved = item("m", "The error halves.", "Damping halves the error", RESULT)
    reply = draft(STOCK[:1], [NO_CLIPPING, halved], results_percent=55)
    written, _ = write(Paper("p", "Damped Steps", sections), "grounded", in_turn(reply))
    # Results get 45 and code 40; the 15 of runs is shared out, as no criterion is about one.
    assert [c.weight for c in written.rubric.criteria] == [47.06, 52.94]
