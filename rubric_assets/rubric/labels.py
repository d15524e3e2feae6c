"""The category that a file gives a criterion, and the labels that name none."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast, get_args

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.categories import evidence_for
from rubric_assets.rubric.fields import Entry, as_category, as_text, as_verdict
from rubric_assets.rubric.model import Criterion, Evidence
from rubric_assets.rubric.own_categories import OwnCategories, OwnCategory, find_category

_LABELS_SHOWN = 6


def categorised(
    criterion: Criterion, entry: Entry, categories: OwnCategories, where: str
) -> Criterion:
    labels = _columns(entry)
    built_in = next(filter(None, map(as_category, labels)), None)
    guessed = as_verdict(entry.fields.get("category_inferred")) == "pass"
    own = find_category(labels, categories) or _declared(entry, where)
    if own:
        return replace(own.given_to(criterion), category_inferred=guessed)
    if guessed or not built_in:
        headings = entry.fields.get(fields.HEADINGS)
        above = [*map(as_text, headings)] if isinstance(headings, list) else []
        above += [branch.text for branch in reversed(criterion.ancestors)]
        if own := find_category([*_tagged(criterion), *above], categories):
            return own.given_to(criterion)
    if not built_in and any(fields.field_name(label) in fields.PREPARATION for label in labels):
        built_in, guessed = "Code Development", True
    first = as_text(entry.fields.get("category"))
    unknown = (f"category:{first}",) if first and not as_category(first) else ()
    return replace(
        criterion,
        category=built_in,
        category_inferred=bool(built_in) and guessed,
        tags=criterion.tags + unknown,
    )


def unknown_labels(read: Iterable[tuple[Entry, Criterion]], categories: OwnCategories) -> str:
    """What to tell the user of labels that name no category; empty if there are none."""
    counts, as_code = Counter[str](), 0
    for entry, criterion in read:
        labels = [*_columns(entry), *_tagged(criterion)]
        unknown = [x for x in labels if not (as_category(x) or find_category([x], categories))]
        unknown = [label for label in unknown if label != criterion.category]
        if unknown and (criterion.category_inferred or not criterion.category):
            counts[unknown[0][:60]] += 1
            as_code += evidence_for(criterion) == "code"
    if not counts:
        return ""
    listed = ", ".join(f"{label!r} ({n})" for label, n in counts.most_common(_LABELS_SHOWN))
    more = f" and {len(counts) - _LABELS_SHOWN} more" if len(counts) > _LABELS_SHOWN else ""
    return (
        f"no category is named {listed}{more}, so the kind of these criteria is guessed from their "
        f"text, and {as_code} of {counts.total()} count as Code Development. Declare each under "
        f"`categories` in a spec, or add a column `{fields.EVIDENCE}` that says "
        f"{_choices()}"
    )


def _columns(entry: Entry) -> list[str]:
    return list(filter(None, (as_text(entry.fields.get(name)) for name in fields.CATEGORY)))


def _tagged(criterion: Criterion) -> list[str]:
    """A converted file keeps its first labels as tags."""
    pairs = (tag.partition(":") for tag in criterion.tags)
    return [label for name, _, label in pairs if name in fields.CATEGORY and label]


def _declared(entry: Entry, where: str) -> OwnCategory | None:
    evidence, labels = as_text(entry.fields.get(fields.EVIDENCE)).lower(), _columns(entry)
    if not (evidence and labels):
        return None
    if evidence not in get_args(Evidence):
        raise InputError(
            f"{where}: {entry.place}: {fields.EVIDENCE} must be {_choices()}, not {evidence[:60]!r}"
        )
    return OwnCategory(labels[0], cast(Any, evidence))


def _choices() -> str:
    *others, last = get_args(Evidence)
    return f"{', '.join(others)} or {last}"
