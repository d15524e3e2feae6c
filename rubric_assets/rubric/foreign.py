"""A rubric in other tools' formats, with weights that give the same score, or not at all."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.rubric.categories import nearest_built_in, with_categories
from rubric_assets.rubric.fields import (
    PREPARATION,
    PROFBENCH_WEIGHTS,
    as_category,
    field_name,
    plain_number,
)
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Branch, Criterion, Rubric, Verdict
from rubric_assets.rubric.native import Extras
from rubric_assets.rubric.scoring import exact_shares, score
from rubric_assets.rubric.tree import Node, roots

Verdicts = Mapping[str, Verdict]
_HEALTHBENCH_POINTS = 10
_NLPCC_TYPES = {
    "Code Development": "Code Implementation",
    "Code Execution": "Command Execution",
    "Result Analysis": "Result Matching",
}


def paperbench(rubric: Rubric, verdicts: Verdicts, extras: Extras | None = None) -> dict[str, Any]:
    if any(criterion.weight < 0 for criterion in rubric.criteria):
        raise InputError("a PaperBench tree cannot hold penalties, and this rubric has some")
    top = roots(with_categories(rubric))
    if len(top) > 1 or rubric.scale != "tree":
        root = Branch(f"root-{rubric_digest(rubric)[:8]}", "Every criterion is satisfied.", 1)
        top = [Node(root, top)]
    return _task(top[0], verdicts, extras or {})


def nlpcc(rubric: Rubric, verdicts: Verdicts) -> list[dict[str, Any]]:
    weights = _whole_weights(rubric, 5, "an NLPCC checklist holds only scores from 1 to 5")
    return [
        {
            "criteria": c.text,
            "score": weights[c.id],
            "type": _nlpcc_type(c),
            "comment": _label(c, "comment"),
            **_graded(c, verdicts, "verdict", "pass", "fail"),
        }
        for c in with_categories(rubric).criteria
    ]


def healthbench(rubric: Rubric, verdicts: Verdicts) -> dict[str, Any]:
    points = _flat_weights(rubric)
    if (largest := max(map(abs, points.values()))) > _HEALTHBENCH_POINTS:
        points = {id_: each * _HEALTHBENCH_POINTS / largest for id_, each in points.items()}
    items = [
        {
            "criterion": c.text,
            "points": plain_number(float(points[c.id])),
            "tags": list(c.tags),
            **_graded(c, verdicts, "criteria_met", True, False),
        }
        for c in rubric.criteria
    ]
    return {"prompt_id": rubric_digest(rubric), "rubrics": items}


def researchrubrics(rubric: Rubric, verdicts: Verdicts) -> dict[str, Any]:
    weights = _flat_weights(rubric)
    items = [
        {
            "criterion": c.text,
            "weight": float(weights[c.id]),
            "axis": _label(c, "axis") or c.category,
            **_graded(c, verdicts, "verdict", "Satisfied", "Not Satisfied"),
        }
        for c in with_categories(rubric).criteria
    ]
    return {"sample_id": rubric_digest(rubric), "rubrics": items}


def profbench(rubric: Rubric, verdicts: Verdicts) -> dict[str, Any]:
    weights = _whole_weights(rubric, 4, "ProfBench holds only weights from 1 to 4")
    names = {weight: name for name, weight in PROFBENCH_WEIGHTS.items()}
    items = [
        {
            "criterion_description": c.text,
            "criterion_weight": names[weights[c.id]],
            "criterion_type": _labels(c, "criterion_type"),
            **_graded(c, verdicts, "judge_rating", "Yes", "No"),
        }
        for c in rubric.criteria
    ]
    return {"task_id": rubric_digest(rubric), "rubrics": items}


def rubricbench(rubric: Rubric) -> str:
    _whole_weights(rubric, 1, "RubricBench holds only criteria of equal weight")
    return "\n".join(" ".join(criterion.text.split()) for criterion in rubric.criteria)


def _task(node: Node, verdicts: Verdicts, extras: Extras) -> dict[str, Any]:
    item = node.item
    leaf = item if isinstance(item, Criterion) else None
    task = {
        "id": item.id,
        "requirements": item.text,
        "weight": plain_number(item.weight),
        "sub_tasks": [_task(child, verdicts, extras) for child in node.children],
        "task_category": leaf and nearest_built_in(leaf),
        "finegrained_task_category": leaf and _label(leaf, "finegrained_task_category"),
    }
    if not verdicts:
        return task
    grounds = extras.get(item.id, {})
    return task | {
        "score": score(Rubric(tuple(_leaves(node)), "tree"), verdicts).value or 0.0,
        "valid_score": not leaf or verdicts.get(leaf.id, "error") != "error",
        "explanation": "\n\n".join(grounds[n] for n in ("reasoning", "citations") if n in grounds),
    }


def _leaves(node: Node, ancestors: tuple[Branch, ...] = ()) -> Iterator[Criterion]:
    """The leaves of a subtree, as if it were the whole tree."""
    if isinstance(node.item, Criterion):
        yield replace(node.item, ancestors=ancestors)
    else:
        for child in node.children:
            yield from _leaves(child, (*ancestors, node.item))


def _flat_weights(rubric: Rubric) -> dict[str, Fraction]:
    """A checklist's own weights; for a tree, numbers in proportion to the leaves' shares."""
    if rubric.scale != "tree":
        return {criterion.id: Fraction(str(criterion.weight)) for criterion in rubric.criteria}
    shares = exact_shares(rubric)
    if sum(shares.values()) != 1:
        raise InputError(
            "a branch whose children all weigh 0 keeps the best score below 1, "
            "which a flat list cannot express"
        )
    return _lowest_terms(shares)


def _whole_weights(rubric: Rubric, top: int, limit: str) -> dict[str, int]:
    own = _flat_weights(rubric)
    for weights in (own, _lowest_terms(own)):
        if all(weight.denominator == 1 and 1 <= weight <= top for weight in weights.values()):
            return {id_: int(weight) for id_, weight in weights.items()}
    advice = "; --condense N makes a 1-5 checklist, which scores differently" if top == 5 else ""
    raise InputError(f"{limit}, so this rubric's score would change{advice}")


def _lowest_terms(weights: dict[str, Fraction]) -> dict[str, Fraction]:
    numerators = math.gcd(*(weight.numerator for weight in weights.values()))
    unit = Fraction(numerators, math.lcm(*(weight.denominator for weight in weights.values())))
    return {id_: weight / unit for id_, weight in weights.items()}


def _nlpcc_type(criterion: Criterion) -> str:
    """The file's own type, unless the category was changed since."""
    if criterion.evidence:
        return str(criterion.category)
    own = _label(criterion, "type") or ""
    stands_for = "Code Development" if field_name(own) in PREPARATION else as_category(own)
    return own if stands_for == criterion.category else _NLPCC_TYPES[str(criterion.category)]


def _graded(c: Criterion, verdicts: Verdicts, name: str, yes: object, no: object) -> dict[str, Any]:
    return (
        {name: {"pass": yes, "fail": no}.get(verdicts.get(c.id, ""), "error")} if verdicts else {}
    )


def _labels(criterion: Criterion, name: str) -> list[str]:
    return [tag.removeprefix(f"{name}:") for tag in criterion.tags if tag.startswith(f"{name}:")]


def _label(criterion: Criterion, name: str) -> str | None:
    return next(iter(_labels(criterion, name)), None)
