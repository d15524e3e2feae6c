"""Tables that say what made the results, and what went wrong."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from rubric_assets.warehouse.tables.row import Method, Row

_Paper = Annotated[str | None, "The paper; NULL for what belongs to the whole experiment."]
_Asset = Annotated[str, "The Dagster asset."]


@dataclass(frozen=True, kw_only=True)
class ExperimentRow(Row):
    """One experiment, as its spec declared it."""

    table = "experiments"
    description: Annotated[str, "The spec's own words on the experiment."]
    spec_hash: Annotated[str, "Hash of the spec's text."]
    spec: Annotated[str, "The spec's text."]
    judge: Annotated[str, "Who judged."]
    weak_judge: Annotated[bool, "True for the similarity judge, a weak baseline."]
    embedding: Annotated[str, "The embedding model of the semantic metrics."]
    threshold: Annotated[float, "The cosine threshold of the headline semantic metrics."]
    spec_version: Annotated[int | None, "The spec's version, which sets its defaults."] = None
    code_only: Annotated[bool | None, "Only the criteria about code were judged."] = None
    errors: Annotated[str | None, "A criterion with no verdict counts as: fail, or exclude."] = None
    min_judged: Annotated[float | None, "Rankings leave out scores with less judged."] = None
    missing_submission: Annotated[str | None, "In system_leaderboard: zero, or exclude."] = None


@dataclass(frozen=True, kw_only=True)
class CheckResultRow(Row):
    """One Great Expectations suite, run on one partition of an asset."""

    table = "check_results"
    paper: _Paper
    asset: _Asset
    check_name: Annotated[str, "The asset check."]
    blocking: Annotated[bool, "A failure stops what lies downstream; otherwise it warns."]
    passed: Annotated[bool, "Whether every expectation held."]
    n_rows: Annotated[int, "Rows checked."]
    n_unexpected: Annotated[int, "Values that broke an expectation."]
    detail: Annotated[str, "The first of those values, and where they are."]


@dataclass(frozen=True, kw_only=True)
class FailureRow(Row):
    """Work that failed in the latest attempt. A rerun tries it again."""

    table = "failures"
    paper: _Paper
    asset: _Asset
    key: Annotated[str, "What failed within the asset."]
    message: Annotated[str, "The cause."]
    waiting: Annotated[bool, "Nothing failed: its requests are out, and await replies."] = False


@dataclass(frozen=True, kw_only=True)
class NoticeRow(Row):
    """Something that the results leave out, though nothing failed."""

    table = "notices"
    kind: Annotated[str, "What it is about: review, candidates or judge."]
    message: Annotated[str, "What, and why."]


@dataclass(frozen=True, kw_only=True)
class CellRow(Row):
    """One unit of work, with the hashes that made it. Replaced cells are in history.cells."""

    table = "cells"
    paper: _Paper
    asset: _Asset
    key: Annotated[str, "What the cell is within the asset."]
    inputs: Annotated[str, "JSON: hashes of the inputs, and the choices, that it read."]
    spec_hash: Annotated[str, "Joins to experiments or history.experiments."]
    method: Method = None
    outdated: Annotated[bool, "`--upgrade` would redo its paid work."] = False
    created_at: Annotated[datetime, "When it was computed, in UTC."]
