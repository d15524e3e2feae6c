import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.errors import InputError
from rubric_assets.generated import generated_files
from rubric_assets.spec.loading import load_spec
from tests.support.projects import DEMO, FIRST

ROOT = Path(__file__).resolve().parents[2]
CLEAN = f"""\
version: 1
name: trial
papers:
  path: {DEMO / "papers"}
  only: [{FIRST}]
models:
  writer: {{model: big, price: {{input: 1, output: 2}}}}
generate:
  models: [writer]
  settings: [direct]
judge: {{model: writer, evidence: files}}
"""


def load(folder, content):
    path = folder / "spec.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_spec(path)


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("generate:", "generat:", 8, "did you mean 'generate'?"),
        ("papers:", "paper:", 3, "did you mean 'papers'?"),
        ("output: 2", "ouptut: 2", 7, "did you mean 'output'?"),
        ("models: [writer]", "models: [writre]", 9, "did you mean 'writer'?"),
        ("model: writer,", "model: gpt,", 11, "choose from writer"),
        ("model: writer,", "model: similarty,", 11, "did you mean 'similarity'?"),
        ("[direct]", "[direkt]", 10, "did you mean 'direct'?"),
        ("evidence: files", "evidence: file", 11, "did you mean 'files'?"),
        ("/papers\n", "/nowhere\n", 4, "does not exist"),
        (f"[{FIRST}]", f"[{FIRST[:-1]}]", 5, f"did you mean '{FIRST}'?"),
        ("version: 1", "version: 3", 1, "reads versions 1 and 2"),
        ("version: 1", "# none", 2, "add `version: 2`"),
        ("name: trial", "name: ../up", 2, "letters, digits"),
        ("name: trial", "name: a\nname: b", 3, "already set on line 2"),
        ("  only", "\tonly", 5, "indent with spaces"),
        ("name: trial", "name: a\nschedule: daily", 3, "not a cron expression"),
        ("name: trial", "name: a\nbudget_usd: -1", 3, "greater than or equal to 0"),
        (", price: {input: 1, output: 2}}", "}\nbudget_usd: 5", 7, "needs this model's price"),
        ("name: trial", "name: a\ntrust: {candidate: x}", 3, "add that section"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_fix(tmp_path, old, new, line, advice):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, CLEAN.replace(old, new))
    assert str(refusal.value).startswith(f"{tmp_path / 'spec.yaml'}:{line}: ")
    assert advice in str(refusal.value)
    assert len(str(refusal.value).splitlines()) == 1


def test_the_similarity_judge_is_named_in_any_letter_case(tmp_path):
    assert load(tmp_path, CLEAN.replace("model: writer,", "model: Similarity,")).judge.voters == []


def test_a_key_in_a_spec_is_refused_and_not_repeated(tmp_path):
    with pytest.raises(InputError, match="api_key_env") as refusal:
        load(tmp_path, CLEAN.replace("model: big", "model: big, api_key: sk-secret"))
    assert "sk-secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("papers:", "Papers:").replace("evidence: files", "EVIDENCE: Files"),
        CLEAN.replace("[writer]", "writer").replace("[direct]", "Direct"),
        "# My study\n\n---\n" + CLEAN + "\n\ncandidates:\nmetrics:\n",
        CLEAN.replace(str(DEMO / "papers"), str(DEMO / "papers").replace("/", "\\")),
    ],
)
def test_a_spec_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "a: " + "[" * 5000 + "]" * 5000,
        "a: &a [*a]",
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)),
        "#" * 2_000_000,
    ],
    ids=["deep", "circular", "aliases", "large"],
)
def test_past_a_limit_it_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="limit"):
        load(tmp_path, content)


def test_yaml_cannot_run_code(tmp_path):
    with pytest.raises(InputError, match="not valid YAML"):
        load(tmp_path, f"name: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']")
    assert not (tmp_path / "made").exists()


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["path", "model", "models", "x"]), inner, max_size=2)
    ),
)


@given(st.sampled_from([*yaml.safe_load(CLEAN), "watch", "trust", "imports", "schedule"]), VALUES)
def test_any_value_loads_or_is_refused_with_a_line(tmp_path_factory, key, value):
    try:
        spec = load(
            tmp_path_factory.mktemp("any"), yaml.safe_dump(yaml.safe_load(CLEAN) | {key: value})
        )
    except InputError as refusal:
        assert str(refusal).split(":")[1].isdigit()
    else:
        assert spec.version == 1


def test_only_a_spec_without_endpoints_is_watched_unasked(tmp_path):
    assert load(tmp_path, CLEAN).watching is None
    assert load(tmp_path, CLEAN + "watch: true").watching
    assert load(tmp_path, CLEAN.replace("model: big", "model: big, provider: local")).watching
    assert load(tmp_path, CLEAN[: CLEAN.index("models:")] + "watch: false").watching is None


def test_the_shipped_specs_load(tmp_path, rubrics):
    assert rubrics("init", ".").exit_code == 0
    studied = yaml.safe_load((tmp_path / "specs/frontier.yaml").read_text())["papers"]["only"]
    for paper in ("fre", "sapg", *studied):
        (folder := tmp_path / "data/paperbench/papers" / paper).mkdir(parents=True)
        (folder / "paper.md").write_text("# Title\n\nText.")
        (folder / "rubric.json").write_text("[]")
    for name in ("candidates", "good", "weaker/tenth", "weaker/other-paper", "weaker/generic"):
        (tmp_path / "data" / name).mkdir(parents=True)
    result = rubrics("validate", *sorted((tmp_path / "specs").glob("*.yaml")), "--json")
    assert [(row["valid"], row["kind"]) for row in json.loads(result.stdout)] == [
        (True, "spec")
    ] * 5


def test_init_never_overwrites(tmp_path, rubrics):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/demo.yaml").write_text("mine")
    assert rubrics("init", ".").exit_code == 1
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_validate_tells_specs_from_rubrics_and_goes_on_after_a_bad_file(tmp_path, rubrics):
    (tmp_path / "bad.yaml").write_text(CLEAN.replace("judge", "juge"))
    (tmp_path / "list.yaml").write_text("criteria:\n- {text: It runs., importance: 3}\n")
    result = rubrics("validate", "bad.yaml", "list.yaml")
    assert result.exit_code == 1
    assert "bad.yaml:11: juge: unknown key 'juge'; did you mean 'judge'?" in result.stderr
    assert result.stdout.startswith("list.yaml: a valid rubric, with 1 criteria\n")


def test_the_generated_files_are_current():
    for name, text in generated_files().items():
        assert (ROOT / name).read_text(encoding="utf-8") == text, f"{name}: run `make generated`"
        assert "| None |" not in text, "every column needs a comment"
