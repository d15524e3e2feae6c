"""The kind of a criterion, guessed from its wording where the rubric does not say."""

import re
from dataclasses import replace

from rubric_assets.rubric.model import Category, Criterion, Rubric

_CODE = re.compile(r"\b(code|implement\w*|script|function|class)\b")
_RESULT = re.compile(r"\b(outperform\w*|results? (show|match|indicate)\w*|than|achieves?)\b")
_EXECUTION = re.compile(r"\b(ha(s|ve) been|executed|runs?|logs?)\b")


def infer_category(text: str) -> Category:
    words = text.lower()
    if _CODE.search(words):
        return "Code Development"
    if _RESULT.search(words):
        return "Result Analysis"
    return "Code Execution" if _EXECUTION.search(words) else "Code Development"


def with_categories(rubric: Rubric) -> Rubric:
    """Fill in the missing categories, and mark them as inferred."""
    return replace(rubric, criteria=tuple(map(_with_category, rubric.criteria)))


def _with_category(criterion: Criterion) -> Criterion:
    if criterion.category:
        return criterion
    return replace(criterion, category=infer_category(criterion.text), category_inferred=True)
