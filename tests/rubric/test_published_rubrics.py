import json

import pytest

from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import shares
from rubric_assets.rubric.writing import write_rubric
from tests.support.shared import DATA, needs_shared

pytestmark = needs_shared
BY_PEOPLE = "paperbench/judge_eval/{}/0/grading/expected_result.json"
BY_MODEL = "agent_runs/rice/{}/grader_output.json"


@pytest.mark.parametrize(
    ("path", "published"),
    [
        (BY_PEOPLE.format("rice"), 0.185681),
        (BY_PEOPLE.format("stay-on-topic-with-classifier-free-guidance"), 0.481530),
        (BY_MODEL.format("anthropic"), 0.711375),
        (BY_MODEL.format("gemini-litellm"), 0.529211),
        (BY_MODEL.format("openai-gpt-4.1"), 0.331041),
        (BY_MODEL.format("openai-gpt-4o"), 0.282862),
        (BY_MODEL.format("llama4"), 0),
    ],
)
def test_published_scores_are_reproduced(rubrics, path, published):
    printed = json.loads(rubrics("score", DATA / path, "--json").stdout)
    assert printed["score"] == pytest.approx(published, abs=5e-7)


def test_every_paperbench_leaf_loads():
    trees = [read_rubric(path) for path in DATA.glob("paperbench/papers/*/rubric.json")]
    assert sum(len(shares(tree)) for tree in trees) == 8316
    assert [sum(shares(tree).values()) for tree in trees] == pytest.approx([1] * 20)


@pytest.mark.parametrize(
    ("path", "format"),
    [
        ("paperbench/papers/rice/rubric.json", "paperbench"),
        ("checklists/ML/SCoRe/rubrics.json", "nlpcc"),
    ],
)
def test_a_rubric_goes_back_to_its_tool_as_it_came(tmp_path, path, format):
    write_rubric(read_rubric(DATA / path), tmp_path / "sheet.csv")
    write_rubric(read_rubric(tmp_path / "sheet.csv"), tmp_path / "back.json", format)
    assert json.loads((tmp_path / "back.json").read_bytes()) == json.loads(
        (DATA / path).read_bytes()
    )
