"""The layers of the package, its public names, and the links in its docs."""

import ast
import re
from pathlib import Path

import pytest

from rubric_assets import api

ROOT = Path(__file__).parents[1]
# Each may import those before it.
PACKAGES = (
    *("llm", "rubric", "corpus", "measures", "warehouse", "review", "metrics", "judging", "trust"),
    *("covering", "generation", "audit", "tasks", "spec", "report", "study", "defs", "api", "cli"),
)


def imports(package):
    for path in (ROOT / "rubric_assets" / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield node.module
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_point_one_way(package):
    names = set(imports(package))
    ours = {name.split(".")[1] for name in names if name.startswith("rubric_assets.")}
    assert not ours & set(PACKAGES[PACKAGES.index(package) + 1 :])
    assert package == "defs" or not any(name.startswith("dagster") for name in names)


def test_the_public_names_read_write_and_score(tmp_path):
    demo = ROOT / "specs" / "demo"
    paper: api.Paper = api.read_paper(demo / "papers" / "momentum-restart")
    code: api.Repository = api.read_repository(demo / "candidates" / paper.id / "complete")
    assert paper.sections and code.files

    rubric = api.Rubric((api.Criterion("a", "It trains.", 3), api.Criterion("b", "It plots.", 1)))
    api.write_rubric(rubric, tmp_path / "rubric.csv")
    read = api.read_rubric(tmp_path / "rubric.csv")
    assert api.score(read, {"a": "pass", "b": "fail"}).value == 3 / 4
    with pytest.raises(api.RubricsError):
        api.read_graded(tmp_path / "absent.json")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
