"""A rubric or its verdicts, from the published database, as rows for a reviewer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import duckdb

from rubric_assets.errors import InputError
from rubric_assets.review.sheets import Subject, VerdictOrigin, origin_cell, rubric_sheet
from rubric_assets.rubric.model import Rubric
from rubric_assets.warehouse.querying import reading
from rubric_assets.warehouse.rubric_rows import rubric_from_rows
from rubric_assets.warehouse.tables.written import CriterionRow

_SHOWN_CHARACTERS = 4000
_OF_RUBRIC = "experiment = $experiment AND paper = $paper AND rubric_id = $rubric_id"
_VERDICTS = f"""
    SELECT candidate, content_hash, criterion_id, verdict, reasoning
    FROM judgments
    JOIN (SELECT experiment, paper, candidate, content_hash FROM candidates)
        USING (experiment, paper, candidate)
    JOIN (SELECT experiment, paper, rubric_id, criterion_id, position FROM criteria)
        USING (experiment, paper, rubric_id, criterion_id)
    WHERE {_OF_RUBRIC} ORDER BY candidate, position
"""
_CITATIONS = f"""
    SELECT candidate, criterion_id, path, start_line, end_line, quote, holds
    FROM citations WHERE {_OF_RUBRIC} ORDER BY path, start_line
"""


def export_rubric(database: Path, experiment: str, rubric_id: str) -> list[dict[str, Any]]:
    with reading(database) as connection:
        return rubric_sheet(*_rubric(connection, experiment, rubric_id))


def export_verdicts(
    database: Path, experiment: str, rubric_id: str, candidates: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """For the named candidates, or for all."""
    with reading(database) as connection:
        subject, rubric = _rubric(connection, experiment, rubric_id)
        judged = connection.execute(_VERDICTS, subject.model_dump()).fetchall()
        citations = _citations(connection, subject)
    if not judged:
        raise InputError(f"{database}: no candidate was judged against {rubric_id}")
    for name in candidates:
        _require(name, sorted({row[0] for row in judged}), "judged candidate")
    criteria = {criterion.id: criterion for criterion in rubric.criteria}
    rows = []
    for candidate, content_hash, id_, verdict, reasoning in judged:
        if candidates and candidate not in candidates:
            continue
        criterion = criteria[id_]
        origin = VerdictOrigin(
            sheet_version=1,
            subject=subject,
            id=id_,
            text=criterion.text,
            candidate=candidate,
            candidate_hash=content_hash,
            verdict=verdict,
        )
        context = " > ".join(branch.text for branch in criterion.ancestors[1:])
        rows.append(
            {"candidate": candidate, "id": id_, "text": criterion.text}
            | {"verdict": verdict, "confirmed": None, "note": None}
            | {"reasoning": reasoning[:_SHOWN_CHARACTERS]}
            | {"citations": "\n".join(citations[candidate, id_])[:_SHOWN_CHARACTERS]}
            | ({"part of": context[:_SHOWN_CHARACTERS]} if rubric.scale == "tree" else {})
            | {"origin": origin_cell(origin)}
        )
    return rows


def _rubric(
    connection: duckdb.DuckDBPyConnection, experiment: str, rubric_id: str
) -> tuple[Subject, Rubric]:
    listed = connection.execute(
        "SELECT experiment, rubric_id, paper, scale FROM rubrics WHERE n_criteria > 0 ORDER BY ALL"
    ).fetchall()
    _require(experiment, sorted({row[0] for row in listed}), "experiment")
    rubrics = {row[1]: row[2:] for row in listed if row[0] == experiment}
    _require(rubric_id, list(rubrics), "rubric")
    paper, scale = rubrics[rubric_id]
    subject = Subject(experiment=experiment, paper=paper, rubric_id=rubric_id)
    names = [field.name for field in fields(CriterionRow)]
    query = f"SELECT {', '.join(names)} FROM criteria WHERE {_OF_RUBRIC}"
    found = connection.execute(query, subject.model_dump()).fetchall()
    rows = (CriterionRow(**dict(zip(names, values, strict=True))) for values in found)
    return subject, rubric_from_rows(rows, scale)


def _citations(
    connection: duckdb.DuckDBPyConnection, subject: Subject
) -> defaultdict[tuple[str, str], list[str]]:
    cited = defaultdict(list)
    found = connection.execute(_CITATIONS, subject.model_dump()).fetchall()
    for candidate, id_, path, start, end, quote, holds in found:
        doubt = "" if holds else " (not found there)"
        cited[candidate, id_].append(f"{path}:{start}-{end}{doubt}: {quote}")
    return cited


def _require(name: str, known: list[str], kind: str) -> None:
    if name not in known:
        nearest = ", ".join(get_close_matches(name, known, n=5, cutoff=0)) or "none"
        raise InputError(f"the results have no {kind} named {name!r}; the nearest are: {nearest}")
