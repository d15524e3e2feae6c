"""The rows that a reviewer edits, and what the edited rows mean.

Each row's `origin` cell holds where the row came from and what it said. So a sheet can
be sorted, filtered or renamed, and what a spreadsheet does to a cell is not taken for an edit.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.project import Project
from rubric_assets.review.opinions import plain
from rubric_assets.review.stored import ReviewedVerdict
from rubric_assets.rubric import fields
from rubric_assets.rubric.entries import build_rubric
from rubric_assets.rubric.fields import Entry, Parsed, as_category, as_number, as_text, as_verdict
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Category, Evidence, Rubric, Scale, Verdict
from rubric_assets.rubric.native import native_rows
from rubric_assets.rubric.nesting import nested
from rubric_assets.rubric.own_categories import (
    OwnCategories,
    OwnCategory,
    category_key,
    find_category,
)
from rubric_assets.rubric.validation import refuse

_FolderName = Annotated[str, Field(pattern=r"^[^/\\\x00]*[^/\\\x00.][^/\\\x00]*$")]


class Subject(BaseModel, frozen=True):
    """The rubric that a sheet is about."""

    experiment: _FolderName
    paper: _FolderName
    rubric_id: str
    parent_hash: str | None = None
    """Of the original, where the rubric is a reviewed version; else its own."""
    review_hash: str | None = None
    """Of a reviewed version as it is stored. The results add quotes and today's categories."""
    title: str | None = None
    former_names: tuple[_FolderName, ...] = ()
    """Of the paper, where it has reviews under them."""

    def folder(self, project: Project) -> Path:
        return project.reviews / self.experiment / self.paper

    def folders(self, project: Project) -> list[Path]:
        root = project.reviews / self.experiment
        return [root / name for name in (*self.former_names, self.paper)]


class Origin(BaseModel):
    sheet_version: Literal[1, 2]
    subject: Subject
    id: str
    text: str
    as_saved: str = ""
    """The text unescaped, so that saving does to its letters what it does to the text cell's."""


class CriterionOrigin(Origin):
    scale: Scale
    digest: str
    """Of the whole rubric."""
    weight: float
    parent: str | None = None
    category: str | None = None
    """None for a branch."""
    category_inferred: bool = False
    tags: tuple[str, ...] = ()
    categories: dict[str, Evidence] = {}
    """The own ones that a reviewer may choose from."""


class VerdictOrigin(Origin):
    candidate: str
    candidate_hash: str
    verdict: Verdict
    context: str | None = None
    reviews: tuple[str, ...] = ()
    export: str = ""


_ORIGIN: TypeAdapter[CriterionOrigin | VerdictOrigin] = TypeAdapter(CriterionOrigin | VerdictOrigin)


def origin_cell(origin: Origin) -> str:
    cell = json.dumps(origin.model_dump(exclude_defaults=True), separators=(",", ":"))
    if origin.text.isascii():
        return cell
    return f'{cell[:-1]},"as_saved":{json.dumps(plain(origin.text), ensure_ascii=False)}}}'


def read_origin(entry: Entry, where: str) -> CriterionOrigin | VerdictOrigin | None:
    """None for a row that the reviewer added."""
    if not (cell := as_text(entry.fields.get("origin"))):
        return None
    try:
        return _ORIGIN.validate_json(cell)
    except ValidationError:
        raise InputError(
            f"{where}: {entry.place}: the origin cell was changed, or a newer release wrote it; "
            "copy it back from a fresh export"
        ) from None


def rubric_sheet(
    subject: Subject,
    rubric: Rubric,
    conflicts: Sequence[tuple[str, str]],
    categories: Mapping[str, str] | None = None,
) -> list[dict[str, Any]]:
    shown = {c.id: {"quote": c.quote, "place": c.place} for c in rubric.criteria if c.quote}
    tags = {criterion.id: criterion.tags for criterion in rubric.criteria}
    shared: dict[str, Any] = {
        "subject": subject,
        "scale": rubric.scale,
        "digest": rubric_digest(rubric),
    }
    own = {str(c.category): c.evidence for c in rubric.criteria if c.evidence}
    shared["categories"] = {**(categories or {}), **own}
    rows = native_rows(rubric, {})
    for row in rows:
        row.pop("tags", None)
        row.pop(fields.EVIDENCE, None)
        inferred = bool(row.pop("category_inferred", None))
        origin = CriterionOrigin.model_validate(
            {"sheet_version": 2, **shared, **row, "weight": Entry("", row).get(fields.WEIGHT)}
            | {"category_inferred": inferred, "tags": tags.get(row["id"], ())}
        )
        if shown:
            row |= shown.get(row["id"], {"quote": None, "place": None})
        if conflicts:
            row["conflicts"] = "\n".join(said for id_, said in conflicts if id_ == row["id"])
        row["origin"] = origin_cell(origin)
    return rows


def edited_rubric(rows: list[tuple[Entry, CriterionOrigin | None]], where: str) -> Rubric:
    origins = {origin.id: origin for _, origin in rows if origin}
    first = next(iter(origins.values()))
    scale, own = first.scale, [OwnCategory(*pair) for pair in first.categories.items()]
    refuse([problem for row in rows if (problem := _row_problem(*row, scale, own))], where)
    # Where a row was copied to make a new criterion, the one that is unedited keeps the id.
    owners = {origin.id: entry for entry, origin in reversed(rows) if origin}
    owners |= {o.id: entry for entry, o in reversed(rows) if o and _has_text(entry, o)}
    entries = [
        _restored(entry, origin, owners[origin.id] is entry) if origin else _added(entry, origins)
        for entry, origin in rows
    ]
    _name_added(entries)
    emptied = {id_ for id_, origin in origins.items() if origin.category is None}
    rubric = build_rubric(Parsed(_pruned(nested(entries, where), emptied), scale), where, own)
    return _with_exact_texts(rubric, origins)


def reviewed_verdict(entry: Entry, origin: VerdictOrigin, where: str) -> ReviewedVerdict | None:
    """None for a row that the reviewer neither changed nor confirmed."""
    where = f"{where}: {entry.place}"
    if not _has_text(entry, origin):
        raise InputError(
            f"{where}: the text is not the one that was judged; sort whole rows only, "
            "and edit criteria in a sheet of the rubric"
        )
    verdict, mark = entry.get(fields.VERDICT), as_text(entry.fields.get("confirmed"))
    confirmed = "pass" if mark.lower() in ("ok", "confirmed", "agree") else as_verdict(mark)
    if confirmed is None:
        raise InputError(f"{where}: confirmed must be yes or empty, not {mark!r}")
    given = as_verdict(verdict)
    if given == origin.verdict and mark and confirmed != "pass":
        raise InputError(f"{where}: to disagree with the judge, change the verdict")
    if given == origin.verdict and not mark:
        return None
    if given is None or given == "error":
        raise InputError(f"{where}: the verdict must be pass or fail, not {as_text(verdict)!r}")
    return ReviewedVerdict(
        rubric_id=origin.subject.rubric_id,
        candidate=origin.candidate,
        candidate_hash=origin.candidate_hash,
        criterion_id=origin.id,
        criterion_text=origin.text,
        verdict=given,
        note=as_text(entry.fields.get("note")),
        context=origin.context,
        parent_hash=origin.subject.parent_hash,
        settles=origin.reviews,
        export=origin.export,
    )


def _row_problem(
    entry: Entry, origin: CriterionOrigin | None, scale: Scale, own: OwnCategories
) -> str | None:
    category = as_text(entry.fields.get("category"))
    if category and not (as_category(category) or find_category([category], own)):
        *others, last = dict.fromkeys([*(each.name for each in own), *get_args(Category)])
        kinds = f"{', '.join(others)} or {last}"
        return f"{entry.place}: the category must be {kinds}, not {category!r}"
    needs_parent = origin.parent if origin else scale == "tree"
    if needs_parent and "parent" in entry.fields and not as_text(entry.fields["parent"]):
        return f"{entry.place}: put the id of its branch in the parent column"
    return None


def _restored(entry: Entry, origin: CriterionOrigin, keeps_id: bool) -> Entry:
    found = entry.fields | {"id": origin.id if keeps_id else "", "tags": list(origin.tags)}
    if _has_text(entry, origin):
        found["text"] = origin.text
    if "parent" not in found or _same_number(found["parent"], as_number(origin.parent)):
        found["parent"] = origin.parent
    for name in found.keys() & fields.WEIGHT:
        if _same_number(found[name], origin.weight):
            found[name] = origin.weight
    label = as_text(found.setdefault("category", origin.category))
    if as_category(label) == origin.category or category_key(label) == category_key(
        origin.category or ""
    ):
        found["category_inferred"] = origin.category_inferred
    return Entry(entry.place, found)


def _added(entry: Entry, origins: dict[str, CriterionOrigin]) -> Entry:
    """A new row does not take an id from an old one."""
    taken = as_text(entry.fields.get("id")) in origins
    return Entry(entry.place, entry.fields | {"id": ""}) if taken else entry


def _name_added(entries: list[Entry]) -> None:
    """By content: by position, two reviewers' new rows would get one id, or a deleted row's."""
    for entry in entries:
        if not as_text(entry.get(fields.ID)):
            content = (plain(as_text(entry.get(names))) for names in (fields.PARENT, fields.TEXT))
            entry.fields["id"] = f"new-{digest(*content)[:6]}"


def _pruned(entries: list[Entry], branch_ids: set[str]) -> list[Entry]:
    """A branch whose criteria were all deleted goes too, rather than become a criterion."""
    every = list(entries)
    for entry in every:
        every += entry.children
    top = Entry("", {}, entries)
    for entry in reversed([top, *every]):
        entry.children = [
            c for c in entry.children if c.children or c.get(fields.ID) not in branch_ids
        ]
    return top.children


def _with_exact_texts(rubric: Rubric, origins: dict[str, CriterionOrigin]) -> Rubric:
    """Reading trims a text, but a stored call is found only by the very same bytes."""

    def exact(id_: str, text: str) -> str:
        return origins[id_].text if id_ in origins and as_text(origins[id_].text) == text else text

    criteria = (
        replace(
            criterion,
            text=exact(criterion.id, criterion.text),
            ancestors=tuple(replace(b, text=exact(b.id, b.text)) for b in criterion.ancestors),
        )
        for criterion in rubric.criteria
    )
    return replace(rubric, criteria=tuple(criteria))


def _has_text(entry: Entry, origin: Origin) -> bool:
    texts = origin.text, origin.as_saved or origin.text
    return plain(as_text(entry.get(fields.TEXT))) in map(plain, texts)


def _same_number(cell: object, number: float) -> bool:
    """Spreadsheets round to the digits that they show."""
    return math.isclose(as_number(cell), number, rel_tol=1e-8)
