import pytest

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.kinds import is_document, kind_of
from rubric_assets.rubric.model import Criterion, Rubric

PROSE = """PLAN implementation_plan.txt plan.yaml README.zh-CN LISEZMOI 计划.txt 使用方法 run.traj
logs/trajectory.jsonl docs/_build/html/searchindex.js docs/search/all_0.js man/fit.Rd
docs/_sources/api.rst.txt .cursorrules"""
NOT_PROSE = """plan.py planner.yaml readme.py docs/conf.py docs/example.py data/trajectory.json
trajectories.json model_architecture.txt web/app.js Dockerfile results/planning.txt"""


@pytest.mark.parametrize("path", [*PROSE.split(), *NOT_PROSE.split()])
def test_plans_records_and_documentation_are_prose(path):
    assert (kind_of(path) == "prose") == (path in PROSE.split())


@pytest.mark.parametrize(
    ("paths", "scale", "tags", "expected"),
    [
        ("PLAN.md", "importance", (), False),
        ("suunnitelma.md", "importance", (), False),
        ("README.md", "points", (), False),
        ("README.md PLAN.md", "points", (), False),
        ("answer.md main.py", "points", (), False),
        ("answer.md", "importance", (), True),
        ("gpt.md", "importance", (), True),
        ("README.md part1.md", "points", (), True),
        ("plan.md", "points", ("axis:accuracy",), True),
    ],
)
def test_an_answer_is_the_work_and_a_plan_is_not(paths, scale, tags, expected):
    rubric = Rubric((Criterion("a", "Adam is used.", 1, tags=tags),), scale)
    assert is_document(Repository("gpt", dict.fromkeys(paths.split(), "x")), rubric) == expected


def test_no_name_of_a_write_up_lets_it_pass_for_code():
    rubric = Rubric((Criterion("a", "The sampler is implemented.", 9),), "points")
    assert not is_document(Repository("gpt", {"ueberblick.md": "x"}), rubric)
