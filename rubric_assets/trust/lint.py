"""Lint: the faults of a rubric that can be found from the paper alone, with no judge."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.statements import sentences
from rubric_assets.embedding import Embedder
from rubric_assets.rubric.categories import evidence_for, with_categories
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.scoring import shares
from rubric_assets.trust.lint_coverage import Gap, find_gaps, pointers
from rubric_assets.trust.lint_numbers import PaperNumbers
from rubric_assets.trust.lint_sources import Source, find_sources
from rubric_assets.trust.lint_wording import demands, repeats, unverifiable_words
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.linted import CriterionSourceRow, LintFindingRow

_MOST_CODE = 0.75
MOST_AT_THE_TOP = 0.7
_FEWEST_TO_WEIGH = 4


@dataclass(frozen=True)
class Finding:
    kind: str
    criterion_id: str | None
    subject: str | None
    message: str


@dataclass(frozen=True)
class Lint:
    findings: list[Finding]
    sources: dict[str, Source]
    """By criterion; empty without a paper."""
    gaps: list[Gap]


def lint(paper: Paper | None, rubric: Rubric, embedder: Embedder) -> Lint:
    """Without a paper, only what the rubric shows by itself."""
    rubric = with_categories(rubric)
    criteria = rubric.criteria
    findings = [
        Finding("repeated", later, earlier, f"Repeats criterion {earlier}.")
        for later, earlier in repeats(criteria, embedder).items()
    ]
    findings += [finding for criterion in criteria for finding in _wording(criterion)]
    if paper is None:
        return Lint([*findings, *_balance(rubric)], {}, [])
    sources = find_sources(paper, [criterion.text for criterion in criteria])
    gaps = find_gaps(paper, criteria, sources, embedder)
    findings += [*_numbers(paper, rubric), *map(_uncovered, gaps), *_balance(rubric)]
    return Lint(findings, {c.id: s for c, s in zip(criteria, sources, strict=True)}, gaps)


def lint_rows(paper: Paper, rubric_id: str, rubric: Rubric, embedder: Embedder) -> list[Row]:
    result = lint(paper, rubric, embedder)
    findings = (
        LintFindingRow(paper=paper.id, rubric_id=rubric_id, **asdict(finding))
        for finding in result.findings
    )
    sources = (
        CriterionSourceRow(
            paper=paper.id, rubric_id=rubric_id, criterion_id=criterion_id, **asdict(source)
        )
        for criterion_id, source in result.sources.items()
    )
    return [*findings, *sources]


def _wording(criterion: Criterion) -> Iterator[Finding]:
    if (count := demands(criterion.text)) > 1:
        yield Finding("bundled", criterion.id, None, f"Makes {count} demands; split it.")
    if words := unverifiable_words(criterion.text):
        message = f'A grader cannot verify "{words}" from a repository.'
        yield Finding("unverifiable", criterion.id, words, message)


def _numbers(paper: Paper, rubric: Rubric) -> Iterator[Finding]:
    text = f"{paper.text}\n\n{paper.addendum}"
    stated = PaperNumbers(text)
    shown = pointers(text)
    for criterion in rubric.criteria:
        absent = sorted(p for p in pointers(criterion.text) - shown if not p.startswith("Section"))
        numbers = [n for n in stated.missing(criterion.text) if not any(n in p for p in absent)]
        for subject in (*numbers, *absent):
            message = f"{subject} appears nowhere in the paper."
            yield Finding("unsupported_number", criterion.id, subject, message)


def _uncovered(gap: Gap) -> Finding:
    about = "" if gap.kind == "experiment" else f" ({sentences(gap.text)[0][:120]})"
    message = f"No execution or result criterion covers {gap.label.rstrip('.?')}{about}."
    return Finding(f"uncovered_{gap.kind}", None, gap.label, message)


def _balance(rubric: Rubric) -> Iterator[Finding]:
    criteria = rubric.criteria
    if len(criteria) < _FEWEST_TO_WEIGH:
        return
    share = shares(rubric)
    code = sum(max(0, share[c.id]) for c in criteria if evidence_for(c) == "code")
    if code > _MOST_CODE:
        message = f"Code Development carries {code:.0%} of the score."
        yield Finding("code_heavy", None, None, message)
    top = sum(criterion.weight >= 4 for criterion in criteria) / len(criteria)
    if rubric.scale == "importance" and top > MOST_AT_THE_TOP:
        message = f"{top:.0%} of the criteria have importance 4 or 5."
        yield Finding("top_heavy", None, None, message)
