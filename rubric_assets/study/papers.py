"""The stage that parses papers."""

from dataclasses import replace
from functools import partial

from rubric_assets.corpus import paper_files
from rubric_assets.corpus.paper import Paper, PaperSource, Section
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.topics import infer_topic
from rubric_assets.errors import InputError
from rubric_assets.files import code_digest
from rubric_assets.study.stage import Cell, Stage, without_model
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.inputs import PaperRow, SectionRow


def read_source(source: PaperSource) -> Paper:
    return replace(read_paper(source.path), id=source.id)


def source_signature(study: Study, paper: str) -> list[str]:
    """A loose paper's addenda and metadata lie beside it."""
    path = study.sources[paper].path
    beside = (
        paper_files.config(path),
        paper_files.addendum(path),
        paper_files.judge_addendum(path),
    )
    return [study.signature(file) for file in (path, *beside) if file]


def paper_hash(study: Study, paper: str) -> str:
    return study.rows(PARSED_PAPERS, paper, PaperRow)[0].content_hash


def load_paper(study: Study, paper: str) -> Paper:
    (row,) = study.rows(PARSED_PAPERS, paper, PaperRow)
    sections = tuple(
        Section(s.heading, s.text) for s in study.rows(PARSED_PAPERS, paper, SectionRow)
    )
    return Paper(paper, row.title, sections, row.format, row.addendum, row.judge_addendum)


def _plan(study: Study, paper: str) -> list[Cell]:
    if paper not in study.papers:
        raise InputError(f"{study.spec_file.path}: '{paper}' is no longer among its papers")
    source = study.sources[paper]
    topic = study.spec.papers.topics.get(paper, source.topic)
    inputs = {
        "files": source_signature(study, paper),
        "topic": topic,
        "code": code_digest("corpus"),
    }
    return [Cell(paper, inputs, without_model(partial(_rows, source, topic)))]


def _rows(source: PaperSource, topic: str | None) -> list[Row]:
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
        content_hash=paper.digest,
    )
    return [
        header,
        *(
            SectionRow(paper=paper.id, position=position, **vars(section))
            for position, section in enumerate(paper.sections)
        ),
    ]


PARSED_PAPERS = Stage(
    "parsed_papers",
    "Each paper's title, sections and addenda, without its references.",
    _plan,
    strict=True,
    version=lambda study: code_digest("corpus"),
)
