"""Merging criteria that split one requirement too finely, with no language model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from rubric_assets.embedding import Embedder
from rubric_assets.rubric.model import Criterion

_SAME_REQUIREMENT = 0.75
_LARGEST_GROUP = 4
_LONGEST_TEXT = 500
_LONGEST_VARIANT = 3


def merged(criteria: Sequence[Criterion], embedder: Embedder) -> list[Criterion]:
    """A merged criterion keeps all that its parts say, and the highest of their importances."""
    vectors = embedder.embed([criterion.text for criterion in criteria])
    groups: list[list[int]] = []
    for index, criterion in enumerate(criteria):
        cosines = vectors[:index] @ vectors[index]
        for group in groups:
            if (
                len(group) < _LARGEST_GROUP
                and criteria[group[0]].category == criterion.category
                and cosines[group].min() >= _SAME_REQUIREMENT
                and len(_joined([criteria[i].text for i in (*group, index)])) <= _LONGEST_TEXT
            ):
                group.append(index)
                break
        else:
            groups.append([index])
    return [
        replace(
            criteria[group[0]],
            text=_joined([criteria[i].text for i in group]),
            weight=max(criteria[i].weight for i in group),
        )
        for group in groups
    ]


def _joined(texts: Sequence[str]) -> str:
    """Sentences that differ in one place become one sentence with a list in that place."""
    if len(texts) == 1:
        return texts[0]
    words = [text.rstrip(".").split() for text in texts]
    head = _common_start(words)
    tail = _common_start([each[len(head) :][::-1] for each in words])[::-1]
    variants = [each[len(head) : len(each) - len(tail)] for each in words]
    if not all(0 < len(variant) <= _LONGEST_VARIANT for variant in variants):
        return " ".join(texts)
    *others, last = (" ".join(variant) for variant in variants)
    return " ".join([*head, ", ".join(others), "and", last, *tail]) + "."


def _common_start(sentences: Sequence[list[str]]) -> list[str]:
    columns = zip(*sentences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
