"""Faults that show in a criterion's own words."""

import re
from collections.abc import Sequence

import numpy as np

from rubric_assets.embedding import Vectors
from rubric_assets.rubric.model import Criterion

_REPEAT_COSINE = 0.85
_FILLER = frozenset(
    [
        "a",
        "an",
        "the",
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "being",
        "has",
        "have",
        "had",
        "of",
        "to",
        "in",
        "on",
        "for",
        "with",
        "by",
        "as",
        "at",
        "and",
        "that",
        "which",
        "it",
        "its",
        "this",
        "these",
        "we",
        "our",
        "code",
        "repository",
        "submission",
        "reproduction",
        "implementation",
        "written",
        "implement",
        "implements",
        "implemented",
        "correctly",
        "correct",
        "properly",
        "must",
        "should",
        "use",
        "uses",
        "used",
        "using",
        "such",
        "so",
        "set",
        "does",
    ]
)
_OPPOSING = frozenset(
    ["not", "no", "never", "without", "higher", "lower", "more", "less", "fewer", "better", "worse"]
)
_ACTS = {
    "build": "implement|load|comput|train|preprocess|defin|build|appl|generat|includ|provid|us",
    "run": "evaluat|run|report|plot|sav|log|compar|tun|measur|document|visuali[sz]|test",
    "find": "reproduc|achiev|outperform|show|match",
}
_VERB = "|".join(f"(?P<{kind}>{stems})" for kind, stems in _ACTS.items())
_FURTHER_DEMAND = re.compile(
    rf"(?:[,;]|\band\b|\bas well as\b) +(?:(?:and|also|then|it|must|should) +)*"
    rf"(?:(?:{_VERB})(?:s|es|ies)\b(?! +(?:of|are|is|for)\b|[,.)])"
    r"|(?:the +\w+(?: \w+)? +)?(?:is|are|was|were) +(?:also +)?"
    rf"(?:{'|'.join(_ACTS.values())})\w?ed\b)"
    r"|[.;] +(?:Additionally|In addition|Also|Furthermore|Moreover)\b"
)
_IMPLEMENTS = re.compile(r"\bimplement(?:s|ed)\b")
_TASTE = re.compile(
    r"\b(?:well[- ](?:written|documented|organi[sz]ed|structured|designed)|high[- ]quality|elegant"
    r"|readable|maintainable|best practices|easy to (?:read|use|follow|understand)|user-friendly"
    r"|(?:is|are|looks?|seems?) (?:\w+ly )?(?:good|clean|nice|novel|reasonable|sensible|impressive"
    r"|convincing|interesting|insightful|adequate|satisfactory|thorough|sound|appropriate)"
    r"|good (?:quality|results|performance)|works? well|makes? sense|as appropriate)\b",
    re.IGNORECASE,
)
_STATE_OF_MIND = re.compile(
    r"\b(?:(?:authors?|agent|submitter|developer)s? (?:\w+ly )?(?:has read|understands?"
    r"|understood|believes?|intend\w*)|(?:deep|clear|good) understanding)\b",
    re.IGNORECASE,
)
_EMPTY = frozenset(
    ["paper", "method", "results", "result", "works", "work", "experiments", "everything", "all"]
)


def content_words(text: str) -> list[str]:
    words = re.findall(r"\w+(?:\.\d+)?|[<>+\-](?= |\d)", text.casefold())
    return [word.removesuffix("s") or word for word in words if word not in _FILLER]


def specifics(text: str) -> list[str]:
    """The names, numbers and comparisons that set a criterion apart from its look-alikes."""
    words = re.findall(r"\\?\w+(?:\.\d+)?", text)
    return [
        word.casefold()
        for position, word in enumerate(words)
        if word.casefold() in _OPPOSING
        or not word.isalpha()
        or (not word[1:].islower() if position == 0 else not word.islower())
        if word.casefold() not in _FILLER
    ]


def repeats(criteria: Sequence[Criterion], vectors: Vectors) -> dict[str, str]:
    """Each criterion that says again what an earlier one under the same parent says."""
    siblings: dict[object, list[int]] = {}
    for index, criterion in enumerate(criteria):
        siblings.setdefault(criterion.ancestors[-1:], []).append(index)
    words = [content_words(criterion.text) for criterion in criteria]
    marks = [specifics(criterion.text) for criterion in criteria]
    found: dict[str, str] = {}
    for indexes in siblings.values():
        group = vectors[indexes]
        for position, later in enumerate(indexes):
            for near in np.flatnonzero(group[:position] @ group[position] >= _REPEAT_COSINE):
                earlier = indexes[near]
                if words[earlier] == words[later] or (
                    marks[earlier] == marks[later]
                    and criteria[earlier].category == criteria[later].category
                    and _rephrased(words[earlier], words[later])
                ):
                    found[criteria[later].id] = criteria[earlier].id
                    break
    return found


def _rephrased(first: list[str], second: list[str]) -> bool:
    """The same sentence with a word swapped is another demand: "training set", "test set"."""
    shared = set(first) & set(second)
    same_frame = [w for w in first if w in shared] == [w for w in second if w in shared]
    swapped = shared != set(first) and shared != set(second)
    return not (same_frame and swapped)


def demands(text: str) -> int:
    """How many things the criterion asks for; 1 unless it is clearly more."""
    further = list(_FURTHER_DEMAND.finditer(text))
    if len(further) == 1:
        # Two steps of one piece of code are one demand; code and its outcome are two.
        crosses = _IMPLEMENTS.search(text[: further[0].start()]) and not further[0]["build"]
        return 2 if crosses else 1
    return 1 + len(further)


def unverifiable_words(text: str) -> str | None:
    """What makes the criterion a matter of taste, of the author's mind, or of nothing at all."""
    if mind := _STATE_OF_MIND.search(text):
        return mind[0]
    taste = _TASTE.search(text)
    if taste and not re.search(r"\d", text):
        return taste[0]
    return text if set(content_words(text)) <= _EMPTY else None
