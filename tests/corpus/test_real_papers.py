import re

import pytest

from benchmarks import paper_numbers
from benchmarks.papers import measure, pairs
from rubric_assets.corpus.discovery import find_papers
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.topics import infer_topic
from tests.support.shared import DATA, needs_shared

pytestmark = needs_shared
PAPERS = DATA / "paperbench" / "papers"
PAIRS = pairs(DATA / "paper_formats", PAPERS) if DATA.is_dir() else []
TYPESET = [(file, expected) for file, expected in PAIRS if file.suffix != ".md"]


@pytest.mark.parametrize(("file", "expected"), PAIRS, ids=[file.name for file, _ in PAIRS])
def test_words_and_headings_come_through_from_every_format(file, expected):
    recall = measure(file, expected)
    assert recall.words >= 0.9
    assert recall.headings >= 0.8
    # A source of an earlier version lacks passages, but next to nothing of it is lost.
    assert recall.counted >= min(0.9, 0.99 * (recall.in_source or 1))


@pytest.mark.parametrize(("folder", "count"), [(PAPERS, 20), (DATA / "checklists", 12)])
def test_references_go_and_the_appendix_stays(folder, count):
    sources = find_papers(folder)
    assert len(sources) == count
    for source in sources:
        assert source.reference
        paper = read_paper(source.path)
        raw = (source.path / "paper.md").read_text(encoding="utf-8")
        after = re.split(r"(?im)^(?:# |\\section\*\{)references\}?\s*$", raw)[1].strip()
        assert after[:60] not in paper.text, source.id
        assert "arXiv preprint" not in paper.text, source.id
        appendix = re.findall(r"(?m)^(?:# |\\section\*\{)([A-Z]\.\d+)\.? ", after)
        numbers = {section.heading.split()[0].rstrip(".") for section in paper.sections}
        assert set(appendix) <= numbers, source.id


def test_the_title_is_found_without_the_metadata(read):
    paper = read("alone.md", (PAPERS / "sapg" / "paper.md").read_bytes())
    assert paper.title == "SAPG: Split and Aggregate Policy Gradients"
    assert infer_topic(paper) == "Reinforcement learning"


def test_the_domain_is_the_topic():
    topics = {source.id: source.topic for source in find_papers(DATA / "checklists")}
    assert (topics["CIForm"], topics["min-p"]) == ("Biology", "ML")


@pytest.mark.parametrize(("file", "expected"), TYPESET, ids=[file.name for file, _ in TYPESET])
def test_numbers_and_rows_come_through_unchanged(file, expected):
    kept = paper_numbers.measure(read_paper(file).text, file, expected)
    assert min(kept.shares()) >= (0.98 if file.is_dir() else 0.95)
