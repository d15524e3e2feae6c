"""Whether a rubric can be scored."""

import math
from collections import Counter
from textwrap import shorten
from typing import Literal

from rubric_assets.errors import InputError
from rubric_assets.rubric.model import Branch, Criterion, Rubric, Scale
from rubric_assets.rubric.scoring import exact_shares

MAX_MB = 100
MAX_CRITERIA = 20_000
MAX_DEPTH = 40
_PROBLEMS_SHOWN = 5

Fault = Literal["importance", "empty", "schema"]


class CriterionError(InputError):
    """Criteria have a weight off the scale, no text, or the same id. The message names them."""

    def __init__(self, message: str, *faults: Fault) -> None:
        super().__init__(message)
        self.faults = faults

    @property
    def fault(self) -> Fault:
        """That of the first criterion named."""
        return self.faults[0]


def validate(rubric: Rubric, where: str) -> None:
    """Raise InputError, starting with `where`, unless the rubric gives a score."""
    if not rubric.criteria:
        raise InputError(f"{where}: the rubric has no criteria, so no score can be computed")
    check_size(len(rubric.criteria), max(len(c.ancestors) for c in rubric.criteria), where)
    branches = dict.fromkeys(branch for c in rubric.criteria for branch in c.ancestors)
    nodes: list[Branch | Criterion] = [*branches, *rubric.criteria]
    uses = Counter(node.id for node in nodes)
    problems: list[tuple[Fault, str]] = [
        ("schema", f"the id {id_!r} is used {n} times") for id_, n in uses.items() if n > 1
    ]
    for node in nodes:
        if isinstance(node, Criterion) and not node.text.strip():
            problems.append(("empty", f"criterion {node.id} has no text"))
        if problem := weight_problem(node.weight, rubric.scale):
            name = describe(node.id, node.text)
            problems.append(("importance", f"{name}: {problem}, not {node.weight:g}"))
    refuse_criteria(problems, where)
    if not any(share > 0 for share in exact_shares(rubric).values()):
        raise InputError(
            f"{where}: no criterion carries a positive weight, so no score can be computed"
        )


def check_size(criteria: int, depth: int, where: str) -> None:
    if criteria > MAX_CRITERIA:
        raise InputError(
            f"{where}: the rubric has more than the limit of {MAX_CRITERIA:,} criteria"
        )
    if depth > MAX_DEPTH:
        raise InputError(
            f"{where}: the rubric is nested deeper than the limit of {MAX_DEPTH} levels"
        )


def weight_problem(weight: float, scale: Scale) -> str | None:
    if scale == "importance":
        return (
            None if weight in (1, 2, 3, 4, 5) else "importance must be a whole number from 1 to 5"
        )
    if scale == "points":
        return None if math.isfinite(weight) else "points must be a number"
    return None if 0 <= weight < math.inf else "the weight must be a number from 0 up"


def describe(id_: str, text: str) -> str:
    """How a message names a criterion."""
    words = shorten(text[:200], 60, placeholder="…")
    return " ".join(filter(None, ["criterion", id_, words and f'"{words}"']))


def refuse(problems: list[str], where: str) -> None:
    """Raise several problems at once, so that one round of edits can fix them."""
    if problems:
        raise InputError(_listed(problems, where))


def refuse_criteria(problems: list[tuple[Fault, str]], where: str) -> None:
    if problems:
        message = _listed([problem for _, problem in problems], where)
        raise CriterionError(message, *dict.fromkeys(fault for fault, _ in problems))


def _listed(problems: list[str], where: str) -> str:
    lines = [f"{where}: {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - _PROBLEMS_SHOWN} more")
    return "\n".join(lines)
