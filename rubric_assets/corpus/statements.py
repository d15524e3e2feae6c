"""What a paper states, as far as rules can tell: its sentences, experiments and exhibits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from rubric_assets.corpus.formats.headings import NUMBERED
from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.rubric.model import Category

Role = Literal["summary", "background", "method", "setup", "results", "appendix"]

_ROLES: tuple[tuple[Role, str], ...] = (
    ("summary", r"abstract|conclu|summary"),
    (
        "background",
        r"introduction|related|prior work|background|acknowledg|impact|ethic|limitation|proof|"
        r"future|funding|theor|lemma|discussion|availability|contributions|competing|front matter"
        r"|software and data",
    ),
    ("setup", r"set-?up|settings?\b|implementation|details|data ?sets?|baselines|hyper|metrics"),
    ("results", r"results?\b|experiment|evaluation|ablation|analysis|empirical|compar|findings"),
)
_NOT_PROSE = re.compile(
    r"\\begin\{(tabular|table|array)\*?\}.*?\\end\{\1\*?\}|<table.*?</table>|```.*?```"
    r"|!\[[^\]\n]*\]\([^)\n]*\)|^[ \t]*\|[^\n]*$",
    re.DOTALL | re.MULTILINE,
)
_DISPLAY_MATH = re.compile(r"\s*(\$\$.{1,2000}?\$\$|\\\[.{1,2000}?\\\])\s*", re.DOTALL)
_BLOCK_END = re.compile(r"\n\s*\n|\n\s*(?:[-*•]|\d+\.) ")
_SENTENCE_END = re.compile(
    r"(?<!\bal\.)(?<!\b[Ff]ig\.)(?<!\b[Ee]q\.)(?<!\b[Ss]ec\.)(?<!\bTab\.)(?<!\bvs\.)"
    r"(?<!\\right\.)(?<!\\left\.)(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?![a-z\d])|(?<=[。！？])"
)
_CAPTION = re.compile(
    r"^[ \t*_]*(Table|Figure|Fig\.?|TABLE|FIGURE) *([A-Z]?\.?\d+)[*_]* ?[.:|][*_]* +(\S.*)",
    re.MULTILINE,
)
_FINDING = re.compile(
    r"outperform|surpass|\b(?:better|worse|higher|lower|faster|slower|fewer|less|more)\b[^.]{0,60}"
    r"\bthan\b|\bwe (?:find|found|observe|see|note) that|results? (?:show|indicate|suggest|demon)"
    r"|\bachiev(?:es|ed)\b|\bimprov(?:es|ed)\b|\b(?:best|highest|lowest)\b|comparable",
    re.IGNORECASE,
)
_RUNNING = re.compile(
    r"\b(?:we (?:\w+ )?|(?:is|are|was|were) )(?:evaluat|r[ua]n\b|compar|report|measur|test|conduct"
    r"|repeat|var[yi]|averag|record)",
    re.IGNORECASE,
)
_BUILDING = re.compile(
    r"\b(?:we (?:\w+ )?|(?:is|are|was|were) (?:then )?)(?:us(?:e|ed)\b|train|comput|set\b|defin"
    r"|sampl|initiali|appl[yi]|implement|updat|optimi|minimi|maximi|add|cho[os]|select|construct"
    r"|normali|adopt|employ|fine-?tun|generat|calculat|estimat|draw|replac|split|propos|introduc)"
    r"|consists? of|is given by",
    re.IGNORECASE,
)
_SPECIFIC = re.compile(
    r"learning rate|batch size|epochs?|seeds?|layers?|optimi[sz]er|loss|dataset|baseline|=",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"future work|\b(?:might|may|could|would)\b|in this section|refer to|https?://|\?$|\bprove",
    re.IGNORECASE,
)
_ROLE_SALIENCE = {"method": 1, "setup": 1, "results": 1, "appendix": -0.5, "background": -3}
_SHOWS_RESULTS = re.compile(
    r"result|performance|accurac|compar|error|\bloss|score|curve|ablation|\bvs\b|versus|effect"
    r"|reward|regret|\brate\b|\bmean\b|median|sensitiv|evaluat|converge|correlat",
    re.IGNORECASE,
)
_SHOWS_DESIGN = re.compile(
    r"overview|illustrat|architecture|schemat|diagram|hyper-?parameter|framework|pipeline|notation"
    r"|statistics|example|prompt|case study|visuali[sz]ation",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    text: str
    heading: str
    role: Role
    category: Category
    salience: float
    """Above 0 where the sentence says what was built, run or found."""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    label: str
    caption: str
    role: Role

    @property
    def shows_results(self) -> bool:
        opening = sentences(self.caption)[0]
        if _SHOWS_DESIGN.search(opening):
            return False
        return self.role == "results" or bool(_SHOWS_RESULTS.search(opening))


def section_number(heading: str) -> str | None:
    numbered = NUMBERED.match(heading)
    return numbered["number"] if numbered else None


def roles(paper: Paper) -> Iterator[tuple[Section, Role]]:
    """A subsection whose heading says nothing takes the role of the section above it."""
    above: Role = "method"
    past_results = concluded = in_appendix = False
    for section in paper.sections:
        number = section_number(section.heading) or ""
        named = next((r for r, cue in _ROLES if re.search(cue, section.heading, re.I)), None)
        in_appendix |= section.heading.lower().startswith(("appendi", "supplement"))
        in_appendix |= (concluded or past_results) and bool(re.match(r"[A-H]", number))
        if "." in number or (not number and above in ("setup", "results")):
            role = named or above
            if above == "background" or (role == "results" and above == "method"):
                role = above
        else:
            role = named or ("results" if past_results else "method")
            above = "method" if role == "summary" else role
        past_results |= role == "results"
        concluded |= "conclu" in section.heading.lower()
        yield section, "appendix" if in_appendix else role


def sentences(text: str) -> list[str]:
    prose = _DISPLAY_MATH.sub(lambda math: f" {' '.join(math[1].split())} ", text)
    return [
        " ".join(sentence.split())
        for block in _BLOCK_END.split(prose)
        for sentence in _SENTENCE_END.split(block)
        if sentence.strip()
    ] or [text]


def statements(paper: Paper) -> list[Statement]:
    """Each distinct sentence of prose, in reading order."""
    found: dict[str, Statement] = {}
    for section, role in roles(paper):
        for text in sentences(_CAPTION.sub("\n", _NOT_PROSE.sub("\n", section.text))):
            if sum(map(str.isalpha, text)) >= 15:
                found.setdefault(text.casefold(), _statement(text, section.heading, role))
    return list(found.values())


def _statement(text: str, heading: str, role: Role) -> Statement:
    finding = role in ("results", "summary", "appendix") and _FINDING.search(text)
    running = role != "method" and _RUNNING.search(text)
    category: Category = "Code Development"
    if finding or running:
        category = "Result Analysis" if finding else "Code Execution"
    acts = finding or running or _BUILDING.search(text)
    cues = 2 * bool(acts) + bool(_SPECIFIC.search(text)) + 0.5 * bool(re.search(r"\d", text))
    unfit = (
        bool(_ASIDE.search(text) or re.search("proof|lemma|theorem", heading, re.I))
        + (not 40 <= len(text) <= 450)
        + text[0].islower()
    )
    salience = cues + _ROLE_SALIENCE.get(role, 0) - 2.5 * unfit - 1.5
    return Statement(text, heading, role, category, salience)


def experiments(paper: Paper) -> list[Section]:
    """The results sections of the body that state a finding and have no subsections."""
    numbers = [section_number(section.heading) or "" for section in paper.sections]
    return [
        section
        for (section, role), own in zip(roles(paper), numbers, strict=True)
        if role == "results" and (_FINDING.search(section.text) or _CAPTION.search(section.text))
        if not any(number.startswith(f"{own}.") for number in numbers)
    ]


def exhibits(paper: Paper) -> list[Exhibit]:
    """Those of the body: appendices are commonly out of a reproduction's scope."""
    found: dict[str, Exhibit] = {}
    for section, role in takewhile(lambda placed: placed[1] != "appendix", roles(paper)):
        for kind, number, caption in _CAPTION.findall(section.text):
            label = f"{'Table' if kind[0] == 'T' else 'Figure'} {number}"
            found.setdefault(label, Exhibit(label, caption.strip(), role))
    return list(found.values())


def results_share(paper: Paper) -> float:
    """How much of the paper's account of its own work is results, kept within 0.15 to 0.5."""
    sizes = [(role, len(section.text)) for section, role in roles(paper)]
    work = sum(size for role, size in sizes if role in ("method", "setup", "results"))
    results = sum(size for role, size in sizes if role == "results")
    # A results section tells both what was run and what came out, in about equal parts.
    return min(0.5, max(0.15, results / max(work, 1) / 2 + 0.1))
