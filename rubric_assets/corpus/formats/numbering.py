"""Telling numbered headings from lists and tables: only headings count upward through a paper."""

import re
from collections.abc import Mapping, Sequence

from rubric_assets.corpus.formats.headings import NUMBERED, ROMAN

_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4}")
_APPENDIX_START = 100
_LOOK_BACK = 150
_GAP_COST = 0.7

Position = tuple[int, ...]


def could_be_numbered(line: str) -> bool:
    match = NUMBERED.fullmatch(line)
    if not match or len(line) > 160 or _CONTENTS_ENTRY.search(line):
        return False
    name = match["name"]
    worded = sum(map(str.isalpha, name)) >= max(2, len(name) / 2)
    return worded and ("." in match["number"] or not name.split()[0].islower())


def in_sequence(lines: Sequence[str], weights: Mapping[int, float]) -> set[int]:
    """Of the lines in `weights`, which all could be numbered, the heaviest run that counts up."""
    indices = sorted(weights)
    numbers = [match["number"] for i in indices if (match := NUMBERED.fullmatch(lines[i]))]
    positions = list(_positions(numbers))
    best: list[tuple[float, int]] = []
    for at, position in enumerate(positions):
        options = [(-_step_cost((0,), position), -1)] + [
            (best[before][0] - _step_cost(positions[before], position), before)
            for before in range(max(0, at - _LOOK_BACK), at)
            if positions[before] < position
        ]
        score, before = max(options)
        best.append((score + weights[indices[at]], before))
    at = max(range(len(best)), key=lambda end: (best[end][0], end), default=-1)
    chosen: set[int] = set()
    while at >= 0 and (chosen or best[at][0] > 0):
        chosen.add(indices[at])
        at = best[at][1]
    return chosen


def _positions(numbers: Sequence[str]) -> list[Position]:
    """Numbers as tuples that sort in reading order, with appendices after all sections."""
    roman = "II" in numbers and "I" in numbers
    positions: list[Position] = []
    section = 0
    for number in numbers:
        first, *rest = number.split(".")
        if roman and first in ROMAN:
            section = ROMAN.index(first) + 1
            start: Position = (section,)
        elif first.isdigit():
            start = (int(first),)
        elif roman:
            # Under Roman sections, letters number the subsections.
            start = (section, ord(first[0]) - ord("A") + 1)
        else:
            start = (
                _APPENDIX_START + ord(first[0]) - ord("A"),
                *map(int, re.findall(r"\d+", first)),
            )
        positions.append((*start, *map(int, rest)))
    return positions


def _step_cost(before: Position, after: Position) -> float:
    """Nothing for the number that comes next; more for each number that is passed over."""
    if before[0] < _APPENDIX_START <= after[0]:
        before = (_APPENDIX_START - 1,)
    padded = (*before, *[0] * len(after))
    level = next((level for level, part in enumerate(after) if part != padded[level]), 0)
    passed = after[level] - padded[level] - 1 + sum(after[level + 1 :])
    return _GAP_COST * min(abs(passed), 3)
