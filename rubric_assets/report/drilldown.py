"""The data behind each score. A paper's is compressed, and unpacked only when a reader opens it."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator

from rubric_assets.report.results import Record, Results
from rubric_assets.rubric.scoring import shares
from rubric_assets.warehouse.rubric_rows import rubric_from_rows
from rubric_assets.warehouse.tables.written import CriterionRow

# For each table, the columns that the page reads and their order.
_DETAILS = {
    "criteria": (
        "rubric_id, criterion_id, text, importance, share, category, category_inferred, "
        'quote, place, from_json(ancestors, \'[{"id": "TEXT", "text": "TEXT"}]\') AS ancestors',
        "rubric_id, position",
    ),
    "judgments": (
        "rubric_id, candidate, criterion_id, verdict, reasoning, unsupported, agreement, "
        "escalated, corrected_from, finding, doubtful",
        "rubric_id, candidate, criterion_id",
    ),
    "citations": (
        "rubric_id, candidate, criterion_id, path, start_line, end_line, quote, holds",
        "ALL",
    ),
    "matches": ("rubric_id, side, criterion_id, label, counterpart_id, similarity, paired", "ALL"),
    "coverage": (
        "rubric_id, side, criterion_id, stands_for, draws, noticed, counterpart_ids, reasoning",
        "rubric_id, side, criterion_id",
    ),
    "criterion_sources": ("rubric_id, criterion_id, heading, passage", "ALL"),
    "rubric_notes": ("* EXCLUDE (experiment, paper, cell)", "rubric_id, position"),
    "lint_findings": ("rubric_id, criterion_id, message", "ALL"),
}


def paper_index(results: Results) -> list[Record]:
    """Each paper with its rubrics and their scores: little enough to load with the page."""
    papers = results.rows("SELECT paper, title FROM papers WHERE experiment = $1 ORDER BY paper")
    by_paper: dict[str, Record] = {paper["paper"]: paper | {"rubrics": []} for paper in papers}
    rubrics = results.rows(
        """SELECT paper, rubric_id, setting, model, repeat, origin, scale, n_criteria,
            excluded_reason, value, undefined_reason, coalesce(scored, []) AS scores
        FROM rubrics
        LEFT JOIN (
            SELECT rubric_id, value, undefined_reason FROM metrics
            WHERE experiment = $1 AND metric = $2 AND NOT synthetic AND coalesce(threshold, $3) = $3
        ) USING (rubric_id)
        LEFT JOIN (
            SELECT rubric_id, list(struct_pack(candidate, score, judged_share, judge, reasoning,
                lowest, highest, ranked) ORDER BY candidate) AS scored
            FROM scores NATURAL JOIN (
                SELECT experiment, rubric_id, candidate, lowest, highest, ranked FROM score_ranges
            ) WHERE experiment = $1 AND NOT synthetic GROUP BY rubric_id
        ) USING (rubric_id)
        WHERE experiment = $1 ORDER BY origin <> 'reference', model, setting, repeat""",
        results.metric,
        results.experiment["threshold"],
    )
    for rubric in rubrics:
        if rubric["paper"] in by_paper:
            by_paper[rubric["paper"]]["rubrics"].append(rubric)
    return [paper for paper in by_paper.values() if paper["rubrics"]]


def packed_details(results: Results, papers: list[Record]) -> Iterator[str]:
    """Base64 of gzipped JSON, one paper at a time."""
    parts = ", ".join(
        f"""{table} := (SELECT coalesce(list(t), []) FROM (SELECT {columns} FROM {table}
            WHERE experiment = $1 AND paper = $2 ORDER BY {order}) t)"""
        for table, (columns, order) in _DETAILS.items()
    )
    for paper in papers:
        code_shares = _code_shares(results, paper) if results.experiment["code_only"] else {}
        (row,) = results.rows(
            f"SELECT to_json(struct_pack({parts}, code_shares := $3::JSON)) AS json",
            paper["paper"],
            json.dumps(code_shares),
        )
        yield base64.b64encode(gzip.compress(row["json"].encode(), 4, mtime=0)).decode()


def _code_shares(results: Results, paper: Record) -> dict[str, list[tuple[str, float]]]:
    """For each rubric, the shares among the criteria that were judged, which add up to 1."""
    rows = results.rows(
        """SELECT * EXCLUDE (experiment, cell)
        FROM criteria SEMI JOIN judgments USING (experiment, rubric_id, criterion_id)
        WHERE experiment = $1 AND paper = $2""",
        paper["paper"],
    )
    judged = defaultdict(list)
    for row in rows:
        judged[row["rubric_id"]].append(CriterionRow(**row))
    scales = {rubric["rubric_id"]: rubric["scale"] for rubric in paper["rubrics"]}
    return {
        name: list(shares(rubric_from_rows(criteria, scales[name])).items())
        for name, criteria in judged.items()
    }
