import json
import os
import shutil
import subprocess
import sys

import pytest

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.trust.variants.deriving import derive_variants
from rubric_assets.trust.variants.writing import write_variants
from tests.support.specimen import FILES, PAPER, specimen, write_files


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.fixture
def repo(tmp_path):
    return write_files(tmp_path / "repo")


def test_a_written_variant_is_the_one_that_is_judged(tmp_path):
    variants = derive_variants(specimen(tmp_path / "repo"), PAPER, count=200)
    write_variants(tmp_path / "repo", variants, tmp_path / "out", {})
    for variant in variants.made:
        folder = tmp_path / "out" / variant.name
        assert read_repository(folder).files == variant.of(variants.original).files
        for notebook in folder.glob("*.ipynb"):
            cells = json.loads(notebook.read_text())["cells"]
            assert [cell["cell_type"] for cell in cells] == ["markdown", "code", "code", "code"]


def test_the_manifest_names_all_that_differs(rubrics, repo, tmp_path):
    (repo / "weights.pt").write_bytes(os.urandom(2_000_000))
    before = contents(repo)
    manifest = json.loads(rubrics("mutate", repo, "--out", "out", "--json").stdout)
    assert contents(repo) == before
    assert manifest == json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["version"] == 1 and len(manifest["variants"]) == 24
    for variant in manifest["variants"]:
        after = contents(tmp_path / "out" / variant["name"])
        edits = [edit for change in variant["changes"] for edit in change["edits"]]
        named = {path for edit in edits for path in (edit["path"], edit["moved_to"]) if path}
        assert {path for path in before | after if before.get(path) != after.get(path)} == named


def test_other_processes_and_an_archive_give_the_same_variants(repo, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed/repo", "gztar", tmp_path, "repo")
    for number, source in enumerate([repo, archive]):
        command = [sys.executable, "-m", "rubric_assets", "mutate", source, "--out", f"out{number}"]
        environment = os.environ | {"PYTHONHASHSEED": str(number)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert contents(tmp_path / "out0") == contents(tmp_path / "out1")


def test_an_edited_file_is_utf8_and_the_others_keep_their_bytes(rubrics, tmp_path):
    code = "def size():\r\n    # two\r\n    return len('é')\r\nprint(size())\r\n"
    files = {
        "a.py": code.encode("utf-8-sig"),
        "b.py": code.encode("latin-1"),
    }
    rubrics("mutate", write_files(tmp_path / "repo", files), "--out", "out")
    stripped = [contents(folder) for folder in (tmp_path / "out").glob("strip_comments-*")]
    for path, data in files.items():
        edited = "def size():\n    return len('é')\nprint(size())\n".encode()
        assert {after[path] for after in stripped} == {data, edited}


def test_secrets_history_and_links_are_listed_and_not_copied(rubrics, repo, tmp_path):
    write_files(repo, {".env": "KEY=1", ".git/HEAD": "main"})
    (tmp_path / "outside.txt").write_text("private")
    (repo / "link.txt").symlink_to(tmp_path / "outside.txt")
    manifest = json.loads(rubrics("mutate", repo, "--out", "out", "--json").stdout)
    assert [entry["path"] for entry in manifest["not_copied"]] == [".env", ".git/", "link.txt"]
    assert set(contents(tmp_path / "out/reformat-1")) == set(FILES)


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("repo/variants", "overlaps"),
        ("repo", "overlaps"),
        (".", "overlaps"),
        ("alias/new", "overlaps"),
        ("mine", "other data (manifest.json)"),
        ("mine/manifest.json", "it is a file"),
    ],
)
def test_a_destination_that_would_cost_data_is_refused(rubrics, repo, tmp_path, out, cause):
    write_files(tmp_path / "mine", {"manifest.json": "[]"})
    (tmp_path / "alias").symlink_to(repo)
    before = contents(tmp_path)
    result = rubrics("mutate", "repo", "--out", out)
    assert result.exit_code == 1 and cause in result.stderr
    assert contents(tmp_path) == before


def test_an_earlier_output_is_replaced(rubrics, repo, tmp_path):
    rubrics("mutate", repo, "--out", "out", "--seed", 1)
    shutil.rmtree(repo / "descent")
    assert rubrics("mutate", repo, "--out", "out").exit_code == 0
    rubrics("mutate", repo, "--out", "fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_a_repository_with_nothing_to_change_is_refused(rubrics, tmp_path):
    result = rubrics(
        "mutate", write_files(tmp_path / "repo", {"README.md": "Soon."}), "--out", "out"
    )
    assert result.exit_code == 1 and "no code or results" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_script_that_is_named_like_a_notebook_is_edited_as_text(rubrics, tmp_path):
    code = "# %%\ndef size():\n    return 2\nprint(size())\n"
    rubrics("mutate", write_files(tmp_path / "repo", {"a.ipynb": code}), "--out", "out")
    hollowed = (tmp_path / "out/hollow_function-1/a.ipynb").read_text()
    assert hollowed == code.replace("return 2", "pass")
