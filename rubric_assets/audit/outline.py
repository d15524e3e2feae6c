"""How a statement is laid out in words. The page's script follows the same rules and wording."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from rubric_assets.audit.statement import Entry, Progress, Statement

WORDING: dict[str, Any] = json.loads(
    (files(__package__) / "templates" / "wording.json").read_text(encoding="utf-8")
)
_EFFECTS = ("major", "moderate", "minor")
_MOST_LEADING = 5
_FIRST_ABSENT = 2


def progress(findings: Sequence[Entry]) -> Iterator[Progress]:
    """Penalties lower the score, and are no part of the paper that is left to do."""
    for category in dict.fromkeys([*WORDING["progress"], *(f.category for f in findings)]):
        own = [(f.verdict, f.share) for f in findings if f.category == category and f.share]
        own = [(verdict, share) for verdict, share in own if share > 0]
        if total := sum(share for _, share in own):
            met = [share for verdict, share in own if verdict == "pass"]
            judged = sum(share for verdict, share in own if verdict != "error") / total
            label = WORDING["progress"].get(category, [category])[0]
            share_met = sum(met) / total if judged else None
            yield Progress(str(category), label, share_met, judged, len(own), len(met))


def group_of(entry: Entry) -> str:
    """A key of the wording's `groups`."""
    outcome = entry.check.outcome if entry.check else None
    if entry.verdict == "error":
        return "error"
    if (entry.share or 0) < 0:
        return "penalty" if entry.verdict == "pass" else "met"
    if entry.verdict == "pass":
        return "met"
    if outcome != "upheld" and (outcome or entry.doubtful):
        return "doubt"
    return "unscored" if entry.verdict is None else entry.finding or "fail"


def label_of(entry: Entry) -> str:
    if (entry.share or 0) < 0 and entry.verdict != "error":
        return str(WORDING["labels"][f"penalty_{entry.verdict}"])
    return str(WORDING["labels"][entry.finding or entry.verdict])


def standing_of(entry: Entry) -> str:
    """How far the finding can be relied on; empty where there is nothing to add."""
    key: str
    if entry.check:
        key = "overturned" if entry.verdict == "pass" else entry.check.outcome
    elif entry.doubtful:
        key = "doubtful"
    else:
        key = "unchecked" if group_of(entry) in ("differs", "absent", "unscored", "fail") else ""
    return str(WORDING["standing"].get(key, ""))


def headline(entry: Entry) -> str:
    upheld = entry.check and entry.check.outcome == "upheld"
    return (entry.check.summary if entry.check and upheld else "") or entry.text


def leading(statement: Statement) -> list[Entry]:
    """The differences that matter most: those checked, by their effect, and each cause once."""

    def rank(entry: Entry) -> tuple[int, bool, float]:
        effect = _EFFECTS.index(entry.check.effect) if entry.check else len(_EFFECTS)
        return effect, entry.finding == "absent", -(entry.share or 0)

    differences = [
        entry
        for entry in (*statement.findings, *statement.unscored)
        if group_of(entry) in ("differs", "absent", "unscored", "fail")
        and not (entry.check and entry.check.same_as)
    ]
    ranked = sorted(differences, key=rank)
    # Missing experiments are many and plain to see. They must not crowd out wrong code.
    later = {entry.id for entry in [e for e in ranked if e.finding == "absent"][_FIRST_ABSENT:]}
    return sorted(ranked, key=lambda entry: entry.id in later)[:_MOST_LEADING]


def percent(share: float) -> str:
    """Never 0% or 100% for what is nearly so."""
    whole = int(abs(share) * 100 + 0.5)
    if whole == 0 and share:
        return "<1%"
    return ">99%" if whole == 100 and abs(share) < 1 - 1e-9 else f"{whole}%"


def colophon(statement: Statement) -> str:
    spent = statement.spent
    about = "about " if spent.tokens_estimated else ""
    cost = "cost unknown" if spent.cost_usd is None else f"${spent.cost_usd:,.2f}"
    return (
        f"{WORDING['rubric'][statement.rubric]} {spent.calls:,} model calls read {about}"
        f"{spent.input_tokens:,} tokens and wrote {about}{spent.output_tokens:,}; {cost}."
    )
