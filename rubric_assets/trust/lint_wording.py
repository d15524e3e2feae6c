"""Faults that show in a criterion's own words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rubric_assets.embedding import Embedder
from rubric_assets.rubric.model import Criterion

_REPEAT_COSINE = 0.85
_MOST_OWN_WORDS = 2
_STEM_LETTERS = 5
_FILLER = re.compile(
    "an?|the|is|are|was|were|be|been|being|has|have|had|of|to|in|on|for|with|by|as|at|and|that"
    "|which|its?|this|these|we|our|code|repository|submission|reproduction|written|such|so|set|does"
    "|implement(?:s|ed|ation)?|correct(?:ly)?|properly|must|should|us(?:es?|ed|ing)"
)
_OPPOSING = re.compile("before|after|out|not?|never|without|higher|lower|more|fewer|better|worse")
_COMPARISON = re.compile(r"\b(?:than|outperform|beat|exceed)")
_NAME = re.compile(r"(?<=\w)[ ,(]+([A-Z]\w*)|\b(\w+[A-Z]\w*)|\\(\w+)")
_BUILDING = "implement|load|comput|train|preprocess|defin|build|appl|generat|includ|provid|us"
_RUNNING = (
    "evaluat|run|report|plot|sav|log|compar|tun|measur|document|visuali[sz]|test|reproduc|achiev"
    "|outperform|show|match"
)
_VERB = f"{_BUILDING}|{_RUNNING}"
_FURTHER_DEMAND = re.compile(
    rf"(?:[,;]|\band\b|\bas well as\b) +(?:(?:and|also|then|it|must|should) +)*"
    rf"(?:(?:{_VERB})(?:s|es|ies)\b(?! +(?:of|are|is|for)\b|[,.)])"
    r"|(?:the +\w+(?: \w+)? +)?(?:is|are|was|were) +(?:also +)?"
    rf"(?:{_VERB})\w?ed\b)"
    r"|[.;] +(?:Additionally|In addition|Also|Furthermore|Moreover)\b"
)
_ORDER = re.compile(rf"(?:.{{0,30}}\b(?:must|should) )?(?:{_VERB})[ey]? ", re.IGNORECASE)
_FURTHER_ORDER = re.compile(
    rf"(?:[,;]|\band\b) +(?:(?:and|also|then) +)*(?:{_VERB})[ey]? (?:the|an?|all|each|it|them|on)\b"
)
_IMPLEMENTS = re.compile(r"\b[Ii]mplement(?:s|ed)?\b(?! such that| so that)")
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
_EMPTY = {"paper", "method", "result", "work", "experiment", "everything", "all"}


def content_words(text: str) -> list[str]:
    words = re.findall(r"\w+(?:\.\d+)?|[<>+\-](?= |\d)", text.casefold())
    return [word.removesuffix("s") or word for word in words if not _FILLER.fullmatch(word)]


def stems(text: str) -> list[str]:
    return [word[:_STEM_LETTERS] if word.isalpha() else word for word in content_words(text)]


def _specifics(text: str, names: set[str]) -> list[str]:
    """The names, numbers and comparisons that set a criterion apart from its look-alikes."""
    found = [
        word
        for word in content_words(text)
        if word in names or not word.isalpha() or _OPPOSING.fullmatch(word)
    ]
    return found if _COMPARISON.search(text) else sorted(found)


def repeats(criteria: Sequence[Criterion], embedder: Embedder) -> dict[str, str]:
    """Each criterion that says again what an earlier one under the same parent says."""
    names = {
        name
        for c in criteria
        for match in _NAME.findall(c.text)
        for name in content_words("".join(match))
    }
    found: dict[str, str] = {}
    first: dict[object, str] = {}
    alike: dict[object, list[Criterion]] = {}
    for criterion in criteria:
        place = (criterion.ancestors[-1:], criterion.category)
        earliest = first.setdefault((place, *content_words(criterion.text)), criterion.id)
        if earliest != criterion.id:
            found[criterion.id] = earliest
        else:
            key = (place, *_specifics(criterion.text, names))
            alike.setdefault(key, []).append(criterion)
    groups = [group for group in alike.values() if len(group) > 1]
    texts = [criterion.text for group in groups for criterion in group]
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    for group in groups:
        stacked = np.stack([vectors[criterion.text] for criterion in group])
        for later, earlier in np.argwhere(np.tril(stacked @ stacked.T, -1) >= _REPEAT_COSINE):
            if group[later].id not in found and _rephrased(group[earlier].text, group[later].text):
                found[group[later].id] = group[earlier].id
    return found


def _rephrased(one: str, other: str) -> bool:
    """The same sentence with a word swapped is another demand: "training set", "test set"."""
    first, second = stems(one), stems(other)
    own = [(Counter(a) - Counter(b)).total() for a, b in ((first, second), (second, first))]
    same_frame = first[:3] == second[:3] or first[-3:] == second[-3:]
    shared = set(first) & set(second)
    same_order = [w for w in first if w in shared] == [w for w in second if w in shared]
    swapped = all(own) and (same_frame or same_order)
    return max(own) <= _MOST_OWN_WORDS and not swapped


def demands(text: str) -> int:
    """How many things the criterion asks for; 1 unless it is clearly more."""
    further = list(_FURTHER_DEMAND.finditer(text))
    if _ORDER.match(text):
        further += _FURTHER_ORDER.finditer(text)
    if len(further) == 1:
        # Two steps of one piece of code are one demand; code and its outcome are two.
        crosses = _IMPLEMENTS.search(text[: further[0].start()]) and not re.search(
            rf"\b(?:{_BUILDING})", further[0][0]
        )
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
