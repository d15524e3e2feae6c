import hashlib
import json

import pytest

from rubric_assets.corpus.acquire import mlsbench, paperbench, papers, scireplicate, web
from rubric_assets.corpus.discovery import find_candidates, find_papers
from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import InputError
from rubric_assets.rubric.reading import read_rubric
from tests.corpus.builders import MARKDOWN, POINTER, PROSE, serving, simple_pdf, tar, write
from tests.support.shared import DATA, needs_shared

LATEX = "\\documentclass{article}\\title{Clipped Averaging}\\begin{document}%s\\end{document}"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(web._WAIT, "multiplier", 0)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def added(tmp_path):
    return {s.id: read_paper(s.path) for s in find_papers(tmp_path / "data/papers")}


def test_a_file_is_added_with_what_belongs_to_it(rubrics, tmp_path):
    write(tmp_path, {"My Paper.md": MARKDOWN, "My Paper.rubric.csv": "", "other.md": "x"})
    assert json.loads(rubrics("add", "My Paper.md", "--json").stdout)["id"] == "My-Paper"
    folder = tmp_path / "data/papers/My-Paper"
    assert sorted(path.name for path in folder.iterdir()) == ["paper.md", "rubric.csv"]
    assert "exists already" in rubrics("add", "other.md", "--id", "my-paper").stderr
    assert "cannot be a name" in rubrics("add", "other.md", "--id", "../up").stderr


@pytest.mark.parametrize("source", ["src", "src/final.tex"])
def test_latex_is_added_with_its_inputs(rubrics, tmp_path, source):
    write(tmp_path / "src", {"final.tex": LATEX % "\\input{a/b}", "a/b.tex": PROSE})
    rubrics("add", source, "--id", "p")
    assert added(tmp_path)["p"].sections[0].text == PROSE


def test_a_paper_is_not_found_until_it_is_whole(tmp_path, monkeypatch):
    seen = []

    def read_and_look(path):
        seen.extend(find_papers(tmp_path / "papers"))
        return read_paper(path)

    monkeypatch.setattr(papers, "read_paper", read_and_look)
    papers.add_paper(str(write(tmp_path, {"p.md": MARKDOWN}) / "p.md"), tmp_path / "papers")
    assert seen == []
    assert [path.name for path in (tmp_path / "papers").iterdir()] == ["p"]


@pytest.mark.parametrize("source", ["2401.01234v2", "arXiv:2401.01234v2"])
@pytest.mark.parametrize("kind", ["latex", "wrapper", "absent"])
def test_arxiv_gives_latex_else_the_pdf(rubrics, tmp_path, monkeypatch, source, kind):
    body = PROSE * 20 if kind == "latex" else "\\includepdf{p.pdf}"
    routes = {"/pdf/2401.01234v2": simple_pdf()}
    if kind != "absent":
        routes["/src/2401.01234v2"] = tar(tmp_path / "s", {"m.tex": LATEX % body}).read_bytes()
    with serving(routes) as (address, _):
        monkeypatch.setenv("RUBRICS_ARXIV_URL", address)
        rubrics("add", source)
    paper = added(tmp_path)["2401.01234v2"]
    assert (paper.title, paper.format) == (
        "Clipped Averaging",
        "latex" if kind == "latex" else "pdf",
    )


def test_urls(rubrics, tmp_path):
    answers = iter([(503, {}, b""), (200, {}, MARKDOWN.encode())])
    routes = {
        "/get?id=abc": simple_pdf(),
        "/abstract/": '<html><meta name="citation_pdf_url" content="/get?id=abc"><p>Abstract only',
        "/page": "<html><h1>Clipped Averaging</h1><h2>Method</h2>Text",
        "/busy.md": lambda: next(answers),
    }
    with serving(routes) as (address, _):
        for path in routes:
            assert rubrics("add", address + path).exit_code == 0
    formats = {id: paper.format for id, paper in added(tmp_path).items()}
    assert formats == {"abc": "pdf", "abstract": "pdf", "page": "html", "busy": "markdown"}


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (None, "answered 404"),
        (POINTER, "Git LFS pointer"),
        (lambda: (200, {"Content-Length": 999}, b"# Half"), "could not be downloaded"),
        (lambda: (200, {"Content-Length": 10**12}, b""), "larger than the limit"),
    ],
)
def test_a_failed_download_leaves_nothing(rubrics, tmp_path, route, cause):
    with serving({"/p.md": route}) as (address, _):
        result = rubrics("add", f"{address}/p.md")
    assert result.exit_code == 1
    assert f"{address}/p.md: " in result.stderr
    assert cause in result.stderr
    assert list((tmp_path / "data/papers").iterdir()) == []


def test_only_http_is_downloaded(rubrics, tmp_path):
    path = write(tmp_path, {"p.md": MARKDOWN}) / "p.md"
    assert "only http" in rubrics("add", path.as_uri()).stderr


@pytest.mark.parametrize("given", ["T_repo", "T"])
def test_a_local_candidate_keeps_its_detected_system(rubrics, tmp_path, given):
    write(tmp_path, {"T/planning_artifacts/1.txt": "", "T_repo/main.py": "x"})
    rubrics("add", given, "--candidate-for", "p", "--id", "one")
    (source,) = find_candidates(tmp_path / "data/candidates", "p")
    assert (source.name, source.system) == ("one", "PaperCoder")
    assert (source.path / "main.py").read_text() == "x"


@pytest.mark.parametrize(("wrong", "cause"), [("tampered", "SHA-256"), (POINTER, "LFS pointer")])
def test_paperbench_keeps_only_verified_papers_and_resumes(tmp_path, wrong, cause):
    manifest = {id: {"config.yaml": sha256("id: x"), "paper.md": sha256(MARKDOWN)} for id in "ab"}
    routes = {"/a/config.yaml": "id: x", "/b/config.yaml": "id: x", "/b/paper.md": wrong}
    routes |= {"/a/paper.md": lambda: (302, {"Location": "/media"}, b""), "/media": MARKDOWN}
    with serving(routes) as (address, asked):
        with pytest.raises(InputError, match=f"b/paper.md: .*{cause}"):
            list(paperbench.download_paperbench(tmp_path, address, manifest))
        assert [path.name for path in tmp_path.iterdir()] == ["a"]
        routes["/b/paper.md"] = MARKDOWN
        asked.clear()
        assert list(paperbench.download_paperbench(tmp_path, address, manifest)) == ["a", "b"]
        assert asked == ["/b/config.yaml", "/b/paper.md"]


def test_paperbench_replaces_pointers_but_never_edits(tmp_path):
    manifest = {id: {"paper.md": sha256(MARKDOWN)} for id in "ab"}
    write(tmp_path, {"a/paper.md": POINTER, "b/paper.md": "edited"})
    with (
        serving({"/a/paper.md": MARKDOWN}) as (address, _),
        pytest.raises(InputError, match="differs"),
    ):
        list(paperbench.download_paperbench(tmp_path, address, manifest))
    assert [(tmp_path / id / "paper.md").read_text() for id in "ab"] == [MARKDOWN, "edited"]


@needs_shared
def test_the_pinned_hashes_are_those_of_the_real_files(rubrics, tmp_path):
    real = DATA / "paperbench/papers"
    routes = {f"/{path.relative_to(real)}": path.read_bytes() for path in real.glob("*/*")}
    with serving(routes) as (address, asked):
        assert rubrics("download", "paperbench", "--mirror", address).exit_code == 0
    assert sorted(asked) == sorted(routes)
    assert len(find_papers(tmp_path / "data/paperbench/papers")) == 20


def test_a_scireplicate_task_is_a_paper_with_a_criterion_for_each_step(tmp_path):
    rule = "# " + "-" * 20
    code = (
        f"{rule}\n# Snippet 1: Clip each\n# value.\n{rule}\n# [Begin Snippet 1]\n# aside\nx = 1\n"
        f"  {rule}\n  # Snippet 2: Average.\n  {rule}\n  # [Begin Snippet 2]\n  y = 2\n"
    )
    task = {
        "task_id": 1,
        "namespace": "m.clip",
        "completion_path": "./m.py",
        "latex_code": "\\subsection{Clipping}\nWe clip at $c$.",
        "ReferenceCode_With_Comments": code,
        "Arguments": {"string": "values"},
        "Return": {"Return_String": "mean"},
        "Missing_Mismatched_details": {"string": "c is 3"},
    }
    details = {"title": "Clipped Averaging", "url": "http://localhost/p"}
    data = json.dumps([{"paper_id": 7, "paper_details": details, "task_details": [task]}])
    with serving({"/Data.json": data}) as (address, _):
        names = list(scireplicate.download_scireplicate(tmp_path, address, sha256(data)))
    (source,) = find_papers(tmp_path)
    assert [source.id] == names == ["scireplicate-07-1"]
    assert "We clip at $c$." in read_paper(source.path).text
    assert read_paper(source.path).addendum == "c is 3"
    assert [criterion.text for criterion in read_rubric(source.reference).criteria] == [
        "In `m.clip`: Clip each value.",
        "In `m.clip`: Average.",
    ]


def test_an_mlsbench_task_becomes_a_paper_with_no_rubric(rubrics, tmp_path, monkeypatch):
    task = {"id": "clip", "category_label": "Vision", "description_md": MARKDOWN, "packages": ["p"]}
    task |= {"baselines": ["sgd"], "environments": [], "files": []}
    data = json.dumps([task])
    monkeypatch.setattr(mlsbench, "SHA256", sha256(data))
    with serving({"/tasks.json": data}) as (address, _):
        rubrics("download", "mlsbench", "--mirror", address, "--to", "data/papers")
    (source,) = find_papers(tmp_path / "data/papers")
    assert (source.id, source.topic, source.reference) == ("mlsbench-clip", "Vision", None)
    assert "sgd" in read_paper(source.path).addendum
