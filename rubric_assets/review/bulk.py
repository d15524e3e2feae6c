"""An experiment's rubrics or gradings as files, in a folder for each way of writing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic
from rubric_assets.review.opinions import name_and_version
from rubric_assets.review.published import Published, file_name
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.writing import FORMATS, write_rubric
from rubric_assets.warehouse.tables.inputs import SectionRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow
from rubric_assets.warehouse.tables.written import RubricRow

_CITED = ("path", "start_line", "end_line", "quote", "holds")


@dataclass(frozen=True)
class Exported:
    path: Path
    rubric_id: str
    candidate: str | None = None
    refused: str | None = None
    """Why it was not written: the format could not give the same score."""


def export_rubrics(
    results: Published, rows: Sequence[RubricRow], format: str, out: Path
) -> Iterator[Exported]:
    for row in rows:
        path = _folder(out, row) / f"{row.paper}{FORMATS[format][0]}"
        if format == "paperbench":
            path = _folder(out, row) / "papers" / row.paper / "rubric.json"
        done = _write(Exported(path, row.rubric_id), results.rubric(row), format)
        if format == "paperbench" and not done.refused:
            _write_paper(results, row.paper, path.parent)
        yield done


def export_gradings(
    results: Published, rows: Sequence[RubricRow], format: str, out: Path
) -> Iterator[Exported]:
    for row in rows:
        rubric, citations = results.rubric(row), results.citations(row)
        for candidate, judgments in results.judgments(row).items():
            path = _folder(out, row) / row.paper / f"{candidate}{FORMATS[format][0]}"
            if format == "paperbench":
                place = _folder(out, row) / "judge_eval" / row.paper / candidate
                path = place / "grading" / "expected_result.json"
            # Under `code_only` the others were not judged, and are no part of the score.
            judged = replace(
                rubric, criteria=tuple(c for c in rubric.criteria if c.id in judgments)
            )
            verdicts = {id_: judgment.verdict for id_, judgment in judgments.items()}
            grounds = {id_: _grounds(j, citations[candidate, id_]) for id_, j in judgments.items()}
            yield _write(
                Exported(path, row.rubric_id, candidate), judged, format, verdicts, grounds
            )


def _grounds(judgment: JudgmentRow, citations: list[CitationRow]) -> dict[str, Any]:
    cited = [{name: getattr(each, name) for name in _CITED} for each in citations]
    given = {"finding": judgment.finding, "reasoning": judgment.reasoning, "citations": cited}
    return {name: value for name, value in given.items() if value}


def _folder(out: Path, row: RubricRow) -> Path:
    return out / file_name(name_and_version(row.rubric_id)[0])


def _write(file: Exported, rubric: Rubric, format: str, *graded: Any) -> Exported:
    try:
        write_rubric(rubric, file.path, format, *graded)
    except InputError as error:
        return replace(file, refused=str(error))
    return file


def _write_paper(results: Published, paper: str, folder: Path) -> None:
    row = results.papers[paper]
    sections = sorted(results.rows(SectionRow, paper=paper), key=lambda each: each.position)
    files = {
        "config.yaml": yaml.safe_dump({"id": paper, "title": row.title}),
        "paper.md": Paper(
            paper, row.title, tuple(Section(s.heading, s.text) for s in sections)
        ).text,
        "addendum.md": row.addendum,
        "judge.addendum.md": row.judge_addendum,
        "blacklist.txt": "",
    }
    for name, text in files.items():
        write_atomic(folder / name, text)
