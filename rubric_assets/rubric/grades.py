"""How a file grades its criteria: verdicts, partial credit, and the grounds for them."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from rubric_assets.rubric import fields
from rubric_assets.rubric.entries import entry_name, shown, walk
from rubric_assets.rubric.fields import Entry, Parsed, as_number, as_text, as_verdict
from rubric_assets.rubric.marks import marks_out_of
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.rubric.validation import refuse


@dataclass(frozen=True)
class Grades:
    """By criterion id. All are empty when the file is not graded."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    partial: dict[str, Fraction] = field(default_factory=dict)
    """The part of its weight that a criterion earned without passing."""
    grounds: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The judge's `finding`, `reasoning` and `citations`."""


def read_grades(parsed: Parsed, rubric: Rubric, where: str) -> Grades:
    leaves = [entry for entry, _ in walk(parsed.entries, where) if not entry.children]
    grades, problems = Grades(), []
    if (name := verdict_field(leaves)) is None:
        return grades
    marks = marks_out_of(leaves, [criterion.weight for criterion in rubric.criteria], where)
    for leaf, criterion, (awarded, maximum) in zip(leaves, rubric.criteria, marks, strict=True):
        grade = _awarded(awarded, maximum) if name == "awarded" else _verdict(leaf, name)
        if grade is None:
            allowed = f"from 0 to {maximum:g}" if name == "awarded" else "pass, fail or error"
            column = parsed.account.sources.get(name, [name])[0]
            value = shown(leaf.fields.get(name))
            problems.append(f"{entry_name(leaf)}: {column} must be {allowed}, not {value}")
        elif isinstance(grade, Fraction):
            grades.verdicts[criterion.id], grades.partial[criterion.id] = "fail", grade
        else:
            grades.verdicts[criterion.id] = grade
        grades.grounds[criterion.id] = _grounds(leaf)
    refuse(problems, where)
    return grades


def verdict_field(leaves: list[Entry]) -> str | None:
    filled = {name for leaf in leaves for name, value in leaf.fields.items() if as_text(value)}
    names = [*fields.VERDICT, "awarded"]
    # `score` is the weight in an NLPCC checklist, and the verdict beside any other weight.
    if len(filled.intersection(fields.WEIGHT)) > 1:
        names.append("score")
    for name in fields.MAYBE_VERDICT:
        if any(as_verdict(leaf.fields.get(name)) in ("pass", "fail") for leaf in leaves):
            names.append(name)
    return next((name for name in names if name in filled), None)


def _verdict(leaf: Entry, name: str) -> Verdict | Fraction | None:
    value = leaf.fields.get(name)
    if as_verdict(leaf.fields.get("valid_score")) == "fail":
        return "error"
    if verdict := as_verdict(value):
        return verdict
    if name == "judge_rating":  # as ProfBench's scorer reads it
        return "pass" if as_text(value).startswith("Yes") else "fail"
    # As ResearchRubrics' scorer counts it.
    return Fraction(1, 2) if fields.field_name(as_text(value)) == "partially_satisfied" else None


def _awarded(value: object, maximum: float) -> Verdict | Fraction | None:
    awarded = as_number(value)
    if math.isnan(awarded):
        return as_verdict(value)
    if awarded in (0, maximum):
        return "pass" if awarded else "fail"
    is_part = maximum and 0 < awarded / maximum < 1
    return Fraction(str(awarded)) / Fraction(str(maximum)) if is_part else None


def _grounds(leaf: Entry) -> dict[str, Any]:
    citations = leaf.fields.get("citations")
    is_listed = isinstance(citations, list) and all(isinstance(c, dict) for c in citations)
    grounds = {
        "finding": as_text(leaf.fields.get("finding")),
        "reasoning": as_text(leaf.get(fields.REASONING)),
        "citations": list(map(_citation, citations or ())) if is_listed else as_text(citations),
    }
    return {name: value for name, value in grounds.items() if value}


def _citation(cited: dict[Any, Any]) -> dict[str, Any]:
    return {str(k): v if isinstance(v, int) else as_text(v) for k, v in cited.items()}


def citations_text(citations: str | list[dict[str, Any]]) -> str:
    """For people, each starting a line."""
    if isinstance(citations, str):
        return citations
    lines = []
    for cited in citations:
        span = f":{cited['start_line']}-{cited.get('end_line')}" if cited.get("start_line") else ""
        doubt = " (not verified)" if cited.get("holds") is False else ""
        lines.append(f"{cited.get('path', '')}{span}{doubt}: {cited.get('quote', '')}")
    return "\n".join(lines)
