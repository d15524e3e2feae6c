"""The stage that parses papers."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from rubric_assets.corpus import paper_files
from rubric_assets.corpus.paper import Paper, PaperSource, Section
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.topics import infer_topic
from rubric_assets.errors import InputError
from rubric_assets.files import content_digest, digest, files_under
from rubric_assets.study.cell import Cell, Reading, Result
from rubric_assets.study.study import Check, Stage, Study
from rubric_assets.warehouse.store import StoredCell
from rubric_assets.warehouse.tables.inputs import PaperRow, SectionRow


def read_source(source: PaperSource) -> Paper:
    return replace(read_paper(source.path), id=source.id)


def source_files(study: Study, paper: str) -> list[Path]:
    """A loose paper's addenda and metadata lie beside it."""
    path = study.sources[paper].path
    beside = (
        paper_files.config(path),
        paper_files.addendum(path),
        paper_files.judge_addendum(path),
    )
    return [file for file in (path, *beside) if file]


def source_signature(study: Study, paper: str) -> list[str]:
    return [study.signature(file) for file in source_files(study, paper)]


def reading_of(source: PaperSource, paper: Paper) -> Reading:
    """The rubric in a paper's folder is no part of the paper."""
    inside = [
        path for path in files_under(source.path) if path.is_file() and path != source.reference
    ]
    files = list(dict.fromkeys([*inside, *paper.files]))
    names = [path.name for path in files]
    return Reading(
        paper.digest, digest(names, content_digest(*files)), [*paper.files, *paper.absent]
    )


def paper_cell(study: Study, paper: str) -> StoredCell:
    (cell,) = study.stored(PARSED_PAPERS, paper)
    return cell


def load_paper(study: Study, paper: str) -> Paper:
    (row,) = study.rows(PARSED_PAPERS, paper, PaperRow)
    sections = tuple(
        Section(s.heading, s.text) for s in study.rows(PARSED_PAPERS, paper, SectionRow)
    )
    return Paper(
        paper, row.title, sections, row.format, row.addendum, row.judge_addendum, tuple(row.unread)
    )


def _plan(study: Study, paper: str) -> list[Cell]:
    if paper not in study.papers:
        raise InputError(f"{study.spec_file.path}: '{paper}' is no longer among its papers")
    source = study.sources[paper]
    topic = study.spec.papers.topics.get(paper, source.topic)
    inputs = {"files": source_signature(study, paper), "topic": topic}
    return [Cell(paper, partial(_read, source, topic), inputs)]


def _read(source: PaperSource, topic: str | None) -> Result:
    paper = read_source(source)
    header = PaperRow(
        paper=paper.id,
        title=paper.title,
        format=paper.format,
        topic=topic or infer_topic(paper),
        topic_inferred=not topic,
        n_sections=len(paper.sections),
        n_words=len(paper.text.split()),
        addendum=paper.addendum,
        judge_addendum=paper.judge_addendum,
        unread=list(paper.unread),
        content_hash=paper.digest,
    )
    sections = (
        SectionRow(paper=paper.id, position=n, **vars(s)) for n, s in enumerate(paper.sections)
    )
    return Result([header, *sections], reading_of(source, paper))


_READ_WHOLE = Check(
    "paper_read_whole",
    "All that the document shows is in the text that writers and judges are given.",
    lambda study, stage, paper: [
        {"where": what, "read": False}
        for row in study.rows(stage, paper, PaperRow)
        for what in row.unread
    ],
    [("ExpectColumnValuesToBeInSet", {"column": "read", "value_set": [True]})],
    blocking=False,
)
PARSED_PAPERS = Stage(
    "parsed_papers",
    "Each paper's title, sections and addenda, without its references.",
    _plan,
    strict=True,
    checks=(_READ_WHOLE,),
)
