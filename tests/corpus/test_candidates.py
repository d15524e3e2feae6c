import ast
import gzip
import json
import os
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus import limits
from rubric_assets.corpus.candidates import lying_in, open_repository, read_repository, read_without
from rubric_assets.errors import InputError
from tests.corpus.builders import POINTER, PROSE, simple_pdf, tar, write, zipped

CODE = {"README.md": "Read me.\n", "src/a.py": "x = 1\n"}
PACKINGS = {
    "folder": lambda folder, files: write(folder / "c", files),
    "tar": lambda folder, files: tar(
        folder / "c.tar", {f"./{k}": v for k, v in files.items()}, "w"
    ),
    "tgz": lambda folder, files: tar(folder / "c.TGZ", within("top", files) | {"._top": "x"}),
    "zip": lambda folder, files: zipped(folder / "c.zip", within("top", files)),
}


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def skipped(repository):
    return {entry.path: entry.reason for entry in repository.skipped}


@pytest.fixture(params=PACKINGS)
def read_packed(request, tmp_path):
    return lambda files: read_repository(PACKINGS[request.param](tmp_path, files))


def test_source_is_kept_and_the_rest_is_listed(read_packed):
    source = CODE | dict.fromkeys(
        ["env/maze.py", "envs/a.py", "venv.py", "lib/b.py", "build/c.py", "data/load.py"], "pass\n"
    )
    source |= {"checkpoints/save.py": "", "logs/train.log": "loss 1\n", "Makefile": "all:\n"}
    rest = ["._a.py", ".git/HEAD", "m.pth", ".env", "src/__pycache__/a.pyc", "tools/pyvenv.cfg"]
    rest += ["tools/bin/pip", "tools/lib/site-packages/numpy/a.py"]
    repository = read_packed(source | dict.fromkeys(rest, "x") | {"blob": b"\0", "w.csv": POINTER})
    assert repository.name == "c"
    assert list(repository.files.items()) == sorted(source.items())
    assert skipped(repository) == {
        "._a.py": "operating system or editor file",
        ".env": "may hold secrets",
        ".git/": "version control",
        "blob": "binary data",
        "m.pth": "checkpoint",
        "src/__pycache__/": "cache",
        "tools/": "virtual environment",
        "w.csv": "Git LFS pointer",
    }


def test_an_environment_made_in_a_source_folder_hides_no_source(read_packed):
    files = dict.fromkeys(["a.py", "env/maze.py", "env/pyvenv.cfg", "env/bin/pip"], "x")
    assert list(read_packed(files).files) == ["a.py", "env/maze.py"]


def test_files_saved_on_windows(read_packed):
    files = {"a.py": "é = 1\r\n".encode("utf-8-sig"), "out.log": "loss\r\n".encode("utf-16")}
    assert read_packed(files).files == {"a.py": "é = 1\n", "out.log": "loss\n"}


def test_a_notebook_is_its_cells_and_text_output(read_packed):
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "\x1b[1maccuracy 0.9\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": "A" * 3_000_000}},
        {"output_type": "error", "ename": "KeyError", "evalue": "1"},
    ]
    cells = [
        {"cell_type": "markdown", "source": "Plot ![](data:image/png;base64,AAAA)"},
        {"cell_type": "code", "source": ["x = 1\n", "y = 2"], "outputs": outputs},
    ]
    repository = read_packed({"n.ipynb": json.dumps({"cells": cells}), "bad.ipynb": "x = {"})
    assert repository.files["n.ipynb"] == (
        "# %% [markdown]\n# Plot ![]()\n\n# %%\nx = 1\ny = 2\n\n"
        "# %% [output]\n# 100%\n# accuracy 0.9\n# KeyError: 1\n"
    )
    assert len(ast.parse(repository.files["n.ipynb"]).body) == 2
    assert repository.files["bad.ipynb"] == "x = {"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_log_keeps_its_start_and_its_end(read_packed, encoding):
    log = "seed 0\n" + "é 1%\ré 100%\n" * 300_000 + "final accuracy 0.93\n"
    repository = read_packed({"train.log": log.encode(encoding)})
    lines = repository.files["train.log"].splitlines()
    assert (lines[0], lines[-1]) == ("seed 0", "final accuracy 0.93")
    assert set(lines[1:-1]) == {"é 100%", "[… the middle is left out: longer than 2 MB …]"}
    assert "middle" in skipped(repository)["train.log"]


RUN = {"logs/agent.log": "I did it all", "code/agent.py": "x"} | within("submission", CODE)
LAYOUTS = {
    "PaperBench": within("2025-04-09T05-10-23-UTC", RUN),
    "PaperCoder": within("outputs/T_repo", CODE) | {"outputs/T/planning_artifacts/1.txt": "plan"},
    "HiRAS": CODE
    | dict.fromkeys(["paper.md", "plan.md", "analysis/a.md", "agent_logs/a.log"], "x"),
    "AutoP2C": within("iter_code/paper/code_generate", CODE)
    | {"iter_code/paper/merged_output.json": "{}", "paper_markdown/paper.md": "x"},
}


@pytest.mark.parametrize("system", LAYOUTS)
def test_a_systems_own_records_are_not_evidence(read_packed, system):
    repository = read_packed(LAYOUTS[system])
    assert repository.files == CODE
    assert set(skipped(repository).values()) == {"the system's own records"}


def test_autoreproduce_is_judged_by_its_final_code(read_packed):
    names = ["ckpts/main.py", "ckpts/data_v0.py", "ckpts/run_v1_fail.py", "save_stats/a.pkl"]
    assert list(read_packed(within("output_dir", dict.fromkeys(names, "x"))).files) == ["main.py"]


def test_a_run_that_submitted_nothing_is_empty(read_packed):
    assert read_packed({"logs/agent.log": "I did it all", "code/agent.py": "x"}).files == {}


def test_a_repository_may_have_a_folder_called_submission(read_packed):
    files = CODE | {"submission/out.csv": "1", "logs/agent.log": "reward 1"}
    assert read_packed(files).files == files


@pytest.mark.parametrize(
    "names",
    [
        ["2025-04-09T04-00-00-UTC.tar.gz", "2025-04-09T05-00-00-UTC.tar.gz"],
        ["2025-04-09T05-00-00-UTC.tar.gz", "2025-04-09T05-00-00-UTC_repro.tar.gz"],
        [f"submissions/2025-04-09T05-00-00-UTC/submission{e}.tar.gz" for e in ("", "_executed")],
        ["submission.tar.gz"],
    ],
)
def test_a_run_folder_is_its_last_snapshot(tmp_path, names):
    write(tmp_path, dict.fromkeys([*names, "status.json", "run.log"], "{}"))
    tar(tmp_path / names[-1], RUN)
    assert read_repository(tmp_path).files == CODE
    with open_repository(tmp_path) as entries:
        assert [entry.path for entry in entries] == list(CODE)


def test_links_in_a_folder_are_never_followed(tmp_path):
    write(tmp_path, {"outside/secret": "x", **within("c", CODE)})
    (tmp_path / "c/file").symlink_to(tmp_path / "outside/secret")
    (tmp_path / "c/folder").symlink_to(tmp_path / "outside")
    os.mkfifo(tmp_path / "c/pipe")
    repository = read_repository(tmp_path / "c")
    assert repository.files == CODE
    assert skipped(repository) == {"file": "link", "folder": "link", "pipe": "not a regular file"}


def test_links_and_escaping_members_are_never_read(tmp_path):
    write(tmp_path, {"secret": "x"})
    links = {"soft": tarfile.TarInfo(), "hard": tarfile.TarInfo()}
    for link, kind in zip(links.values(), (tarfile.SYMTYPE, tarfile.LNKTYPE), strict=True):
        link.type, link.linkname = kind, str(tmp_path / "secret")
    escaping = dict.fromkeys(["../up.py", f"{tmp_path}/abs.py", "a/../../b.py", "..\\w.py"], "x")
    zip_link = zipfile.ZipInfo("soft")
    zip_link.external_attr = 0o120777 << 16
    for path, count in (
        (tar(tmp_path / "c.tgz", CODE | escaping | links), 6),
        (zipped(tmp_path / "c.zip", CODE | escaping | {zip_link: "secret"}), 5),
    ):
        repository = read_repository(path)
        assert (repository.files, len(repository.skipped)) == (CODE, count)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.tgz", "c.zip", "secret"]


def test_a_bomb_is_refused_from_its_header(tmp_path):
    member = tarfile.TarInfo("zeros")
    member.size = 5 * 1024**3
    (tmp_path / "c.tgz").write_bytes(gzip.compress(member.tobuf()))
    with pytest.raises(InputError, match="unpacks to more than the limit of 1,024 MB"):
        read_repository(tmp_path / "c.tgz")


@pytest.mark.parametrize(
    ("limit", "cause"), [("FILES", "limit of 0 files"), ("REPOSITORY_TEXT_MB", "0 MB of text")]
)
def test_limits(read_packed, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match=cause):
        read_packed(CODE)


def test_nesting_past_the_limit_is_refused(read_packed):
    with pytest.raises(InputError, match="deeper than the limit of 64"):
        read_packed({"a/" * 70 + "x.py": ""})


@pytest.mark.parametrize("packing", ["tar", "tgz", "zip"])
@given(share=st.floats(0, 0.9))
def test_a_half_copied_archive_is_refused_or_whole(tmp_path_factory, packing, share):
    path = PACKINGS[packing](tmp_path_factory.mktemp("cut"), CODE)
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) // 16 * 16])
    try:
        assert read_repository(path).files == CODE
    except InputError as error:
        assert "damaged or incomplete" in str(error)


def test_names_that_are_not_utf8_can_be_stored(tmp_path):
    repository = read_repository(tar(tmp_path / "c.tar", {"caf\udce9.py": "x"}))
    assert list(repository.files) == ["caf%E9.py"]


def test_single_documents_and_empty_repositories(tmp_path):
    assert read_repository(tmp_path).files == {}
    assert read_repository(zipped(tmp_path / "c.zip", {})).files == {}
    write(tmp_path, {"answer.md": "Rest.", "r.pdf": simple_pdf(), "m.bin": b"\0"})
    assert read_repository(tmp_path / "answer.md").files == {"answer.md": "Rest."}
    assert PROSE in read_repository(tmp_path / "r.pdf").files["r.pdf"]
    for name, cause in (("m.bin", "cannot be judged"), ("none", "no such file")):
        with pytest.raises(InputError, match=cause):
            read_repository(tmp_path / name)


def notebook(*cells):
    return json.dumps(
        {"cells": [{"cell_type": "code", "source": code, "outputs": [out]} for code, out in cells]}
    )


def test_a_notebooks_html_is_read_where_its_plain_text_says_nothing(tmp_path):
    html = "<style>td{}</style><table><tr><th>Epoch<th>Acc<tr><td><td>0.8765</table>"
    cells = [
        (code, {"data": {"text/html": html, "text/plain": plain}})
        for code, plain in [("a", "<IPython.core.display.HTML object>"), ("b", "Acc 0.88")]
    ]
    assert read_repository(write(tmp_path, {"n.ipynb": notebook(*cells)})).files["n.ipynb"] == (
        "# %%\na\n\n# %% [output]\n# | Epoch | Acc\n# | | 0.8765\n\n"
        "# %%\nb\n\n# %% [output]\n# Acc 0.88\n"
    )


def test_a_notebooks_outputs_are_cut_and_never_its_code(tmp_path):
    long = {"text": "first\n" + "step 1 loss 0.25\n" * 85_000 + "last"}
    cells = [("a = 1", long), ("b = 2", {"text": "short"}), ("c = 3", long)]
    repository = read_repository(write(tmp_path, {"n.ipynb": notebook(*cells)}))
    text = repository.files["n.ipynb"]
    assert [line for line in text.split("\n") if line[:1].isalpha()] == ["a = 1", "b = 2", "c = 3"]
    assert [text.count(word) for word in ("first", "short", "last")] == [2, 1, 2]
    assert skipped(repository) == {"n.ipynb": "the middle of long outputs is left out"}


def test_data_on_one_line_is_wrapped_and_code_is_not(tmp_path):
    metrics = {"loss": [n / 7 for n in range(1000)], "accuracy": 0.93}
    line = json.dumps(metrics)
    files = read_repository(write(tmp_path, {"metrics.json": line, "a.py": line})).files
    assert json.loads(files["metrics.json"]) == metrics
    assert max(map(len, files["metrics.json"].split("\n"))) < 500
    assert files["a.py"] == line


def test_papercoders_records_are_no_evidence_among_other_code_or_alone(tmp_path):
    names = [
        "planning_artifacts/1.txt",
        "planning_config.yaml",
        "a.py_simple_analysis_response.json",
    ]
    code = within("T_repo", CODE) | within("T_repo_short", CODE)
    write(tmp_path, code | within("T", dict.fromkeys(names, "x")))
    repository = read_repository(tmp_path)
    assert (repository.files, len(repository.skipped)) == (code, 3)
    assert read_repository(tmp_path / "T").files == {}


def test_own_files_are_left_out_by_their_place_on_disk(tmp_path):
    for name in ("train.py", "results.json", "rubric.json", "../logs/agent.log"):
        (file := (tmp_path / "submission" / name).resolve()).parent.mkdir(exist_ok=True)
        file.write_text("{}")
    ours = [tmp_path / "results.json", tmp_path / "submission/rubric.json", tmp_path.parent, None]
    read = read_without(tmp_path, lying_in(tmp_path, ours))
    assert list(read.files) == ["results.json", "train.py"]
