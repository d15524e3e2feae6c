import pytest

from rubric_assets.corpus.discovery import find_candidates, find_papers, unmatched_candidates
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.topics import infer_topic
from rubric_assets.errors import InputError
from tests.corpus.builders import MARKDOWN, write


def touch(folder, names):
    return write(folder, dict.fromkeys(names.split(), MARKDOWN))


def found(folder):
    return [(s.id, s.topic, s.reference and s.reference.name) for s in find_papers(folder)]


def test_folders_loose_files_and_domains_together(tmp_path):
    touch(
        tmp_path,
        "a/paper.md a/paper.pdf a/Rubric.XLSX a/blacklist.txt a/judge/other/paper.md "
        "b.PDF b.rubric.md b.addendum.md 2401.01234v2.tar.gz c/main.tex c/intro.tex "
        "Bio/d/paper.md Bio/d/rubrics.json Bio/README.md Bio/e.pdf "
        "f/auto/f.md f/auto/f_layout.pdf g/2024-final.pdf g/rubric.txt",
    )
    assert found(tmp_path) == [
        ("2401.01234v2", None, None),
        ("a", None, "Rubric.XLSX"),
        ("b", None, "b.rubric.md"),
        ("c", None, None),
        ("d", "Bio", "rubrics.json"),
        ("e", "Bio", None),
        ("f", None, None),
        ("g", None, "rubric.txt"),
    ]
    assert read_paper(tmp_path / "f").title == "Clipped Averaging"


def test_what_is_no_paper_is_ignored(tmp_path):
    touch(
        tmp_path,
        "LICENSE LICENSE.md readme.txt .hidden.md ._a.pdf .tmp1/x/paper.md a.pdf.crdownload "
        "b.pdf b.pdf.part ~$c.docx __MACOSX/x/paper.md images/plot.pdf empty/.keep",
    )
    assert found(tmp_path) == []


def test_a_paper_may_be_named_instead_of_its_parent(tmp_path):
    touch(tmp_path, "a/paper.md a/rubric.json b.md")
    assert found(tmp_path / "a") == [("a", None, "rubric.json")]
    assert found(tmp_path / "b.md") == [("b", None, None)]


def test_faults_surface_when_the_paper_is_read(tmp_path):
    touch(tmp_path, "a/paper.md b/paper.md c/rubric.json d/x.pdf d/y.pdf d/rubric.json")
    write(tmp_path, {"a/config.yaml": "Topic: Robotics", "b/config.yaml": "id: b\ntitle: a: b"})
    assert [(id, topic) for id, topic, _ in found(tmp_path)] == [
        ("a", "Robotics"),
        *[(id, None) for id in "bcd"],
    ]
    causes = {"b": "config.yaml, line 2", "c": "holds no paper", "d": "x.pdf, y.pdf could be"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_paper(tmp_path / name)


@pytest.mark.parametrize("names", ["a.md a.pdf", "A.md a/paper.md", "X/a/paper.md Y/a/paper.md"])
def test_two_papers_with_one_id_are_refused(tmp_path, names):
    with pytest.raises(InputError, match="same id"):
        find_papers(touch(tmp_path, names))


def test_candidates_and_their_systems(tmp_path):
    touch(
        tmp_path / "p",
        "mine/a.py gpt-4.1.tar.gz answer.md README.md .DS_Store x.zip.part "
        "T/planning_artifacts/1.txt T_repo/main.py h/plan.md h/agent_logs/a.log",
    )
    write(tmp_path / "p", {"answer.candidate.yaml": "System: 4.10"})
    assert [(c.name, c.system) for c in find_candidates(tmp_path, "p")] == [
        ("T_repo", "PaperCoder"),
        ("answer", "4.10"),
        ("gpt-4.1", "gpt-4.1"),
        ("h", "HiRAS"),
        ("mine", "mine"),
    ]
    assert find_candidates(tmp_path, "other") == []


def test_a_linked_run_is_named_after_its_group(tmp_path):
    run = touch(tmp_path / "2025-04-09T04-38-44-UTC_run-group_basic-agent/rice_1", "status.json")
    (tmp_path / "rice").mkdir()
    (tmp_path / "rice/first").symlink_to(run)
    assert find_candidates(tmp_path, "rice")[0].system == "basic-agent"


def test_two_candidates_with_one_name_are_refused(tmp_path):
    with pytest.raises(InputError, match="same name"):
        find_candidates(touch(tmp_path, "p/a.zip p/a/main.py"), "p")


def test_topics(read):
    assert infer_topic(read("p.md", "# Rewards for a Policy\n\nText.")) == "Reinforcement learning"
    assert infer_topic(read("p.md", MARKDOWN)) == "Other"


def test_a_candidates_folder_matches_in_any_case_or_is_named(tmp_path):
    touch(tmp_path, "My-Paper/a/main.py my_papr/b/main.py loose.zip README.md")
    assert [c.name for c in find_candidates(tmp_path, "my-paper")] == ["a"]
    assert [p.name for p in unmatched_candidates(tmp_path, ["my-paper"])] == [
        "loose.zip",
        "my_papr",
    ]
