"""The kind of a criterion, guessed from its wording where the rubric does not say."""

import re
from dataclasses import replace

from rubric_assets.rubric.model import Category, Criterion, Evidence, Rubric

EVIDENCE_OF: dict[str, Evidence] = {
    "Code Development": "code",
    "Code Execution": "execution",
    "Result Analysis": "result",
}

_BE = r"(?:is|are|was|were|be|been)(?: \w+ly| all| also| then)?"
_OUTCOME = (
    r"(?:results?|metrics?|scores?|accurac(?:y|ies)|performance|errors?|findings?|outcomes?"
    r"|plots?|figures?|tables?|curves?|trends?|rewards?|returns?|numbers?|measured|logged)"
)
_CODE_ITSELF = (
    r"^(?:the |an? |there (?:is|are) )?(?:code(?:base)?|implementation|scripts?|functions?)\b"
    r"|^(?:\w+ly )?(?:implement|define|write|provide)s?\b"
)
_RAN = (
    rf"\b{_BE} (?:executed|run|ran)\b|\bwithout (?:any )?(?:errors?|crash)"
    r"|\b(?:runs?|ran|executes?|executed|completes?) (?:successfully|to completion|end.to.end)"
)
_FINDING = (
    r"\b(?:shows? that|demonstrates?)\b"
    rf"|\b{_OUTCOME}\b.{{0,300}}?\b(?:shows?|showing|indicates?|reveals?|confirms?"
    r"|suggests?|match(?:es)?|agrees?|consistent with|aligns? with)\b"
    r"|\b(?:outperform|underperform|surpass)|\b(?:achieves?|attains?|is shown to|are shown to)\b"
    r"|\b(?:higher|lower|better|worse|faster|slower|less|fewer)\b.{1,120}?\b(?:than|compared)"
    r"|\b(?:comparable|superior|inferior) (?:to|or|with)\b(?! (?:table|figure))"
    rf"|\b{_BE} (?:approximately|roughly|about|around|within|close to|positive|negative)\b"
    r"|\b(?:has|have|is|are|yields?) the (?:second )?(?:highest|lowest|best|worst)\b"
    r"|\bperforms? (?:\w+ly )?(?:best|worst|better|worse|well|poorly|similarly)\b"
    rf"|\b{_OUTCOME}\b.{{0,120}}?\b(?:(?:was|were) [-+$]?\d|increases|decreases|improves|drops)"
    r"|\b(?:improves|degrades|ha(?:s|ve) (?:better|worse|higher|lower))\b"
)
_DONE = (
    r"\b(?:ha(?:s|ve) been|was|were)(?: \w+ly)? (?:trained|fine-?tuned|evaluated|computed|measured"
    r"|calculated|recorded|generated|used (?:to|with)|tested|performed|conducted|estimated|plotted"
    r"|applied|determined|downloaded)"
    rf"|^(?!when).*\b{_BE} (?:trained and evaluated|evaluated|tested|reported|plotted|conducted)\b"
    r"|\b(?:logs?|output files?) (?:\w+ )?(?:shows?|contains?|exists?|records?)\b"
    r"|^(?:the agent )?(?:has )?(?:successfully )?(?:runs?|ran|executes?|executed|running)\b"
)
# The first cue that a text holds decides.
_CUES: list[tuple[re.Pattern[str], Category]] = [
    (re.compile(r"\bcode (?:has been|is|was) (?:executed|run)\b"), "Code Execution"),
    (re.compile(rf"(?:{_CODE_ITSELF})(?!.{{0,40}}?(?:{_RAN}))"), "Code Development"),
    (re.compile(rf"\bimplements\b|\b{_BE} implemented|\bbeen written"), "Code Development"),
    (re.compile(_FINDING), "Result Analysis"),
    (re.compile(_RAN), "Code Execution"),
    (re.compile(_DONE), "Code Execution"),
]
_READ_CHARACTERS = 1000


def infer_category(text: str) -> Category:
    """From English wording. A text without a cue is Code Development."""
    words = " ".join(text[:_READ_CHARACTERS].lower().split())
    return next((category for cue, category in _CUES if cue.search(words)), "Code Development")


def evidence_for(criterion: Criterion) -> Evidence:
    own = criterion.evidence or EVIDENCE_OF.get(criterion.category or "")
    return own or EVIDENCE_OF[infer_category(criterion.text)]


def nearest_built_in(criterion: Criterion) -> str:
    """For formats that know no others. Writing is read as results are, and is never code."""
    names = {evidence: name for name, evidence in EVIDENCE_OF.items()}
    return names.get(evidence_for(criterion), "Result Analysis")


def with_categories(rubric: Rubric) -> Rubric:
    """Fill in the missing categories, and mark them as inferred."""
    return replace(rubric, criteria=tuple(map(_with_category, rubric.criteria)))


def _with_category(criterion: Criterion) -> Criterion:
    if criterion.category:
        return criterion
    return replace(criterion, category=infer_category(criterion.text), category_inferred=True)
