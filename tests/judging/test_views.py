"""What the judge that reads the repository is shown of it, of the paper and of the rubric."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.words import VERSION_1_WORDS, WORDS
from rubric_assets.judging.examiner import Inquiry
from rubric_assets.judging.reading.batches import in_batches
from rubric_assets.judging.reading.briefing import Briefing
from rubric_assets.judging.reading.excerpts import Source, beside_its_like, in_parts
from rubric_assets.judging.reading.paper_view import PaperView
from rubric_assets.judging.reading.sizes import room_for, tokens
from rubric_assets.judging.reading.view import view_of
from tests.judging.samples import REPOSITORY, word

QUICK = settings(max_examples=40, deadline=None, derandomize=True)
ROWS = "\n".join(f"| {word(n)} | {n} |" for n in range(80))
STEPS = "\n\n".join(f"{n}: take {word(n)}" for n in range(1, 40))
LINES = st.lists(st.sampled_from([f"line = {word(n)}" for n in range(30)]), min_size=1, max_size=9)


def first_requests(files, queries, context_tokens=32_000):
    briefing = Briefing(Inquiry(queries, Repository("r", files)), "Judge.", context_tokens)
    return [briefing.request(batch) for batch in briefing.first_round]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Table 2", f"Table 2: Settings.\n\n{ROWS}"),
        ("Table 2", f"{ROWS}\n\nTable 2. Settings."),
        ("Table 2", "Table 2. Settings.\n\\begin{tabular}{l}\na\n\nb\n\\end{tabular}"),
        ("Algorithm 1", f"Algorithm 1 Training\n\n{STEPS}"),
        ("Algorithm 1", "```\nAlgorithm 1 Training\n\nthink\n\nact\n```"),
    ],
)
def test_a_named_table_or_algorithm_comes_whole(name, text):
    section = Section("3 Method", f"Before it.\n\n{text}\n\nAfter it.")
    view = PaperView(Paper("p", "Title", (section,)), 100)
    (block,) = view.blocks(view.parts([Query(f"It is as in {name}", "code")], 5000))
    assert text in block and "Before it" not in block and "After it" not in block


def test_a_caption_that_runs_into_the_next_table_still_brings_its_own_rows():
    text = "| first | 1 |\n\nTable 1: One.\n| second | 2 |\n\nTable 2: Two."
    view = PaperView(Paper("p", "Title", (Section("Results", text),)), 100)
    assert "| first | 1 |\n\nTable 1" in view.blocks(view.named("Table 1"))[0]
    assert "| second | 2 |\n\nTable 2" in view.blocks(view.named("Table 2"))[0]


def test_batches_are_cut_between_branches_and_an_ancestor_is_said_once():
    sizes = {"Alpha": 35, "Beta": 15, "Gamma": 10}
    queries = [
        Query(f"{name} {n}", "code", ("The root", f"Branch {name}"))
        for name, size in sizes.items()
        for n in range(size)
    ]
    texts = [r.messages[-1]["content"] for r in first_requests(REPOSITORY.files, queries, 128_000)]
    assert [re.findall(r"The root|Branch \w+", text) for text in texts] == [
        ["The root", "Branch Alpha"],
        ["The root", "Branch Beta", "Branch Gamma"],
    ]


@QUICK
@given(st.lists(st.lists(st.sampled_from("ab"), max_size=3), min_size=1, max_size=50), st.data())
def test_batches_keep_every_criterion_in_order_and_are_as_few_as_can_be(contexts, data):
    queries = [Query(str(n), "code", tuple(context)) for n, context in enumerate(contexts)]
    most = data.draw(st.integers(1, 12))
    batches = in_batches(queries, most, 10_000)
    assert [query for batch in batches for query in batch] == queries
    assert max(map(len, batches)) <= most and (len(batches) - 1) * most < len(queries)


@QUICK
@given(LINES, LINES, LINES)
def test_a_file_shown_beside_its_like_can_be_put_together_again(start, own, end):
    like, lines = [*start, *start, *end, *end], [*start, *start, *own, *end, *end]
    (a,), (b,) = (in_parts(Source(p, "\n".join(t)), 9999) for p, t in (("a", like), ("b", lines)))
    again = []
    for row in beside_its_like(b, a).block.split("\n")[1:-1]:
        same = re.search(r"same as lines (\d+)-(\d+) of a", row)
        again += like[int(same[1]) - 1 : int(same[2])] if same else [row]
    assert again == lines


def test_near_copies_cost_only_what_differs():
    body = "".join(f"value_{word(n)} = compute({word(n)})\n" for n in range(200))
    files = {f"run_{n}.py": f"{body}rate = {n}\n" for n in range(20)}
    view = view_of(Repository("r", files), [Query("The rate", "code")], 10_000)
    assert view.unseen == [] and all(f"rate = {n}\n" in view.text for n in range(20))


def test_a_long_log_keeps_its_start_and_its_end_and_says_what_is_left_out():
    log = "settings\n" + "step\n" * 100_000 + "final accuracy\n"
    view = view_of(Repository("r", {"a.py": "x = 1\n", "run.log": log}), [], 20_000)
    assert re.search(r"settings\n(step\n)+\[... lines \d+-\d+ ...]\n(step\n)+final", view.text)
    assert view.unseen == ["run.log"] and "run.log (+100002)" in view.text


@pytest.mark.parametrize(
    "files",
    [
        {"one.py": "".join(f"{word(n % 999)} = {n}\n" for n in range(30_000))},
        {"blob.py": "x = '" + "7" * 500_000 + "'\n"},
        {"answer.md": "深度学习" * 100_000},
        {f"d{n % 700}/e{n}/f{n}.py": f"x = {n}\n" for n in range(3000)},
        {f"logs/{n}.log": "0.123456 " * 900 for n in range(200)},
    ],
)
def test_a_request_fits_the_context_and_shows_something_whatever_the_repository(files):
    (request,) = first_requests(files, [Query("x is set", "code")])
    assert sum(tokens(message["content"]) for message in request.messages) <= room_for(32_000)
    assert "<<<" in request.messages[1]["content"].partition("# Files")[2]


def test_only_version_1_drops_the_words_of_one_rubrics_phrase():
    assert WORDS.plain_words("mutual information") == ["mutual", "information"]
    assert VERSION_1_WORDS.plain_words("mutual information") == ["mutual"]


def test_results_that_do_not_fit_displace_none_of_the_code():
    files = {f"src/deep/{word(n)}.py": f"{word(n)} = 1\n" * 100 for n in range(10)}
    files |= {f"accuracy_{n}.log": "accuracy is high\n" * 200 for n in range(50)}
    view = view_of(Repository("r", files), [Query("The accuracy is high", "result")], 10_000)
    assert {path[-4:] for path in view.unseen} == {".log"} and len(view.unseen) < 50
