"""What the formats call a criterion's fields, and how people spell their values."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from rubric_assets.rubric.model import Category, Verdict

# Where an entry has several names of one list, the first in the list counts.
ID = ("id", "criterion_id")
TEXT = (
    *("text", "criterion", "criteria", "criterion_text", "requirements", "requirement"),
    *("criterion_description", "description", "rubric_title", "rubric_item", "rubric", "item"),
)
WEIGHT = ("importance", "points", "weight", "criterion_weight", "score")
# Columns that say more than the text does, and are judged with it.
DETAIL = (
    *("criterion_description", "description", "requirements", "requirement", "details", "detail"),
    *("descriptor", "definition", "what_to_check"),
)
WEIGHT_ALIASES = {
    **dict.fromkeys(("marks", "mark", "pts", "point", "point_value"), "points"),
    **dict.fromkeys(("weights", "weighting", "weightage", "percent", "percentage"), "weight"),
}
MAXIMUM = (
    *(
        f"{most}_{unit}"
        for most in ("max", "maximum")
        for unit in ("points", "pts", "score", "marks")
    ),
    *("points_possible", "possible_points", "points_available", "available_points"),
    *("marks_available", "full_marks", "out_of", "max", "maximum", "possible"),
)
AWARDED = (
    *("points_awarded", "points_earned", "marks_awarded", "score_awarded", "awarded_points"),
    *("earned_points", "awarded", "earned"),
)
REASONING = ("reasoning", "explanation")
SOURCE = ("quote", "place")
NOTE_WORDS = ("text", *SOURCE, "other_quote", "other_place")
CATEGORY = ("category", "task_category", "type", "kind")
EVIDENCE = "category_evidence"
HEADINGS = "_headings"
"""What stands above or beside a criterion, nearest first, and may name an own category."""
VERDICT = ("verdict", "criteria_met", "judge_rating", "met", "passed", "pass", "pass_fail")
# Names that hold verdicts only where their values look like verdicts.
MAYBE_VERDICT = ("satisfied", "judgment", "judgement", "result", "grade", "status")
PARENT = ("parent", "parent_id")
CHILDREN = ("sub_tasks", "children", "criteria")
# Fields of other formats, kept as tags `name:value` so that they can be written back.
LABELS = ("type", "comment", "axis", "criterion_type", "finegrained_task_category")
# Read too, but they decide neither what is judged nor the score.
CARRIED = {
    *(*LABELS, *REASONING, *SOURCE, *CATEGORY),
    *("tags", "category_inferred", EVIDENCE, "finding", "citations"),
}
KNOWN = {
    *(*ID, *TEXT, *WEIGHT, *WEIGHT_ALIASES, *MAXIMUM, *CATEGORY, *VERDICT),
    *("parent", "note_kind"),
}

# NLPCC's stages before any code runs, which a version 1 spec guesses to be Code Development.
PREPARATION = ("paper_observation", "plan_writing")
PROFBENCH_WEIGHTS = {"Critical": 4, "Major": 3, "Minor": 2, "Additional": 1}

_CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(
        ("code_development", "code_implementation", "code", "development", "implementation"),
        "Code Development",
    ),
    **dict.fromkeys(("code_execution", "command_execution", "execution"), "Code Execution"),
    **dict.fromkeys(
        ("result_analysis", "result_match", "result_matching", "result", "results"),
        "Result Analysis",
    ),
}
_VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(
        ("pass", "passed", "true", "yes", "y", "1", "met", "satisfied", "x", "✓", "✔", "✅"), "pass"
    ),
    **dict.fromkeys(
        ("fail", "failed", "false", "no", "n", "0", "unmet", "not met", "not satisfied", "✗", "❌"),
        "fail",
    ),
    **dict.fromkeys(("error", ""), "error"),
}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_QUALIFIED_POINTS = re.compile(
    r"(?:(?P<most>max(?:imum)?|highest|possible|available|attainable|allocated)"
    r"|(?P<given>awarded|earned|obtained|achieved|received|given)"
    r"|(?P<unit>points?|pts|marks?|score)|total)+"
)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class MarkScale:
    """What a table's header says that its marks are out of."""

    header: str
    top: float
    may_be_total: bool
    """`Score (out of 100)` may name the sum over all rows."""


@dataclass
class Entry:
    """A criterion or a branch as a file has it, before its fields mean anything."""

    place: str
    fields: dict[str, Any]
    children: list["Entry"] = field(default_factory=list)
    mark_scale: MarkScale | None = None

    def get(self, names: tuple[str, ...]) -> Any:
        return next((self.fields[name] for name in names if name in self.fields), None)


@dataclass
class Account:
    """What was decided in reading a file, for `validate` to show."""

    sources: dict[str, list[str]] = field(default_factory=dict)
    """For a field that was made from others, their names in the file; none if it is implied."""
    left_out: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, place: str, text: str, reason: str) -> None:
        self.left_out.append({"place": place, "text": text[:200], "reason": reason})


@dataclass(frozen=True)
class Parsed:
    """What a format's parser found in a file."""

    entries: list[Entry]
    scale: str | None = None
    """Only where the file states it."""
    excludes_errors: bool = False
    """The file says that its score leaves out the criteria without a verdict."""
    notes: tuple[Entry, ...] = ()
    account: Account = field(default_factory=Account)


@lru_cache(maxsize=1024)
def field_name(name: str) -> str:
    """`Importance (1-5)` is `importance`, and `Criterion ID` is `criterion_id`."""
    words = "_".join(re.findall(r"[^\W_]+", name[:200].split("(")[0].casefold()))
    qualified = _QUALIFIED_POINTS.fullmatch(re.sub(r"[\W_]", "", name[:200].casefold()))
    if qualified and words not in (*MAXIMUM, *AWARDED):
        is_named = qualified["unit"] or "_" in words
        if is_named and bool(qualified["most"]) != bool(qualified["given"]):
            return "max_points" if qualified["most"] else "points_awarded"
    words = words or ("percent" if name.strip() == "%" else "")
    return words.removesuffix("_1_5").removesuffix("_1_to_5")


def named_fields(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {field_name(str(name)): value for name, value in mapping.items()}


def as_text(value: object) -> str:
    """A cell or a scalar as a person would read it: 3.0 is `3`, and nothing is empty."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None or isinstance(value, list | dict | set | tuple) else str(value)
    # JSON can spell half a surrogate pair, which could then be neither hashed nor stored.
    text = text.encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\xa0", " ").replace("\0", "").strip()


def as_number(value: object) -> float:
    """NaN unless it is plainly a number. `1,234` could be either of two, so it is not."""
    text = as_text(value).replace("−", "-").replace("．", ".")
    if not _NUMBER.fullmatch(text) or _THOUSANDS.fullmatch(text):
        return math.nan
    return plain_number(float(text.replace(",", ".")))


def plain_number(number: float) -> float:
    """Whole numbers without their `.0`."""
    return int(number) if float(number).is_integer() and abs(number) < 2**53 else number


def as_category(value: object) -> Category | None:
    return _CATEGORIES.get(field_name(as_text(value)))


def as_verdict(value: object) -> Verdict | None:
    """None for what is not a verdict. An empty cell was not judged, which is `error`."""
    if isinstance(value, list | dict):
        return None
    number = as_number(value)
    text = as_text(value if math.isnan(number) else number)
    return _VERDICTS.get(" ".join(text.casefold().rstrip(".").replace("_", " ").split()))
