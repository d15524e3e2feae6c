import json

import pytest

from rubric_assets.rubric.reading import read_rubric
from tests.support import writer
from tests.support.embedder import WordEmbedder
from tests.support.server import LoopbackServer


@pytest.fixture
def generate(rubrics, demo, monkeypatch):
    monkeypatch.setattr("rubric_assets.generation.single.open_embedder", WordEmbedder)
    return lambda *options: rubrics("generate", demo / "papers" / "optimistic-bandit", *options)


@pytest.mark.parametrize(
    "setting", ["direct", "example", "scaffold", "skill", "refined", "grounded"]
)
def test_a_setting_needs_no_further_flags_and_is_paid_once(generate, setting):
    with LoopbackServer(writer.respond) as server:
        options = ("--setting", setting, "--model", "m", "--base-url", server.base_url, "--json")
        first = generate(*options)
        calls = server.calls
        assert generate(*options).stdout == first.stdout
        assert server.calls == calls
    assert {"id", "text", "importance", "category"} <= set(json.loads(first.stdout)["criteria"][0])
    assert ("Read every section." in json.dumps(server.requests)) == (setting == "skill")


@pytest.mark.parametrize("setting", ["extract", "refined"])
def test_the_floor_is_saved_with_no_model(generate, tmp_path, setting):
    result = generate("--setting", setting, "--out", "rubric.csv", "--json")
    texts = [criterion["text"] for criterion in json.loads(result.stdout)["criteria"]]
    assert [c.text for c in read_rubric(tmp_path / "rubric.csv").criteria] == texts


def test_a_given_example_and_skill_are_shown(generate, demo, tmp_path):
    (tmp_path / "skill.md").write_bytes("Lis d’abord\r\nles tables.".encode("utf-16"))
    example = demo / "papers" / "momentum-restart" / "rubric.json"
    with LoopbackServer(writer.respond) as server:
        model = ("--model", "m", "--base-url", server.base_url)
        generate("--setting", "example+skill", "--example", example, "--skill", "skill.md", *model)
    (request,) = server.requests
    assert "Lis d’abord\nles tables." in request["messages"][0]["content"]
    assert "The velocity is reset" in request["messages"][0]["content"]


def test_mistakes_are_refused_before_any_call(generate, demo):
    own = demo / "papers" / "optimistic-bandit" / "rubric.json"
    for options, message in [
        (("--setting", "dirct"), "did you mean 'direct'"),
        (("--setting", "example", "--example", own), "own rubric"),
        (("--setting", "direct", "--skill", own), "uses no --skill"),
        (("--setting", "skill", "--skill", "absent.md"), "absent.md: No such file"),
        (("--out", "rubric.docx"), "rubric.docx"),
    ]:
        with LoopbackServer(writer.respond) as server:
            result = generate(*options, "--model", "m", "--base-url", server.base_url)
        assert result.exit_code
        assert message in result.stderr
        assert not server.requests


@pytest.mark.parametrize("setting", ["direct", "scaffold"])
def test_a_prompt_written_out_is_the_one_in_use(generate, rubrics, tmp_path, setting):
    rubrics("prompt", "writer", "--out", "mine.txt")
    with LoopbackServer(writer.respond) as server:
        options = ("--setting", setting, "--model", "m", "--base-url", server.base_url)
        generate(*options)
        calls = server.calls
        generate(*options, "--prompt", "mine.txt")
        assert server.calls == calls
        (tmp_path / "mine.txt").write_text("Cover every $\\alpha$.")
        generate(*options, "--prompt", "mine.txt")
    assert server.requests[-1]["messages"][0]["content"] == "Cover every $\\alpha$."
    assert "already exists" in rubrics("prompt", "judge", "--out", "mine.txt").stderr
