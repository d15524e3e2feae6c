"""The statement as Markdown, for an issue or a pull request. Others' text stays text."""

import re
import sys
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from rubric_assets.audit import outline
from rubric_assets.audit.formulas import readable
from rubric_assets.audit.outline import WORDING, percent
from rubric_assets.audit.statement import GENERATOR, Cited, Entry, Statement

_MARKUP = re.compile(r"[\\`*_\[\]<>|$~&!#]")
# GitHub makes links and mentions of these after it has read the Markdown, escapes and all.
_LINKED = re.compile(r"@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)|\bGH-(?=\d)", re.IGNORECASE)
_BRIEF_GROUPS = ("not_shown", "met")
_MOST_SKIPPED = 20
_ISSUE_CHARACTERS = 65_000  # GitHub refuses a body of more than 65,536.
_ALL = sys.maxsize
_DETAIL = ((_ALL, _ALL), (12, _ALL), (6, _ALL), (3, _ALL), (0, _ALL), (0, 20), (0, 5))


def as_markdown(statement: Statement) -> str:
    """As full as an issue can hold. What is shortened is the lightest of each group."""
    for in_full, listed in _DETAIL:
        shown = filter(None, blocks(statement, in_full, listed))
        text = "\n\n".join([f"<!-- {GENERATOR} -->", *shown]) + "\n"
        if len(text) <= _ISSUE_CHARACTERS:
            break
    return text


def blocks(statement: Statement, in_full: int = _ALL, listed: int = _ALL) -> Iterator[str]:
    """Of each group, `in_full` entries with their evidence, then `listed` more in a line each."""
    yield from _answer(statement)
    leading = {entry.id for entry in outline.leading(statement)}
    for key, (title, meaning) in WORDING["groups"].items():
        every = (*statement.findings, *statement.unscored)
        entries = [entry for entry in every if outline.group_of(entry) == key]
        if not entries:
            continue
        yield from (f"## {title} ({len(entries)})", meaning)
        brief = []
        for position, entry in enumerate(entries):
            if entry.id in leading or (position < in_full and key not in _BRIEF_GROUPS):
                yield from _entry(entry)
            else:
                brief.append(_line(entry))
        if brief and key not in _BRIEF_GROUPS:
            yield "In brief, to fit an issue. The page and the JSON give the evidence."
        yield "\n".join(_first(brief, listed))
    yield from _closing(statement, listed)


def _first(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *[f"- and {len(lines) - most} more"] * (len(lines) > most)]


def _answer(statement: Statement) -> Iterator[str]:
    repository = statement.repository
    name = _linked(str(repository["name"]), str(repository["url"] or ""))
    commit = f" at commit {repository['commit']}" if repository["commit"] else ""
    changed = ", with uncommitted changes" if repository["modified"] else ""
    yield f"# {WORDING['heading']}"
    yield f"**{_text(statement.paper['title'])}** against {name}{commit}{changed}"
    yield f"{WORDING['disclaimer']} Model: {_text(statement.model)}, {statement.date}."
    rows = (
        f"| {_text(p.label)} | {'not judged' if p.met is None else percent(p.met)} | "
        f"{p.criteria_met} of {p.criteria} | {WORDING['progress'].get(p.category, ['', ''])[1]} |"
        for p in statement.progress
    )
    yield "\n".join(["| | By weight | Criteria met | Meaning |", "|---|---|---|---|", *rows])
    yield f"{WORDING['score']} **{percent(statement.score or 0)}**."
    if statement.judged_share < 1:
        yield f"**{percent(1 - statement.judged_share)} {WORDING['unjudged']}**"
    yield f"## {WORDING['leading']}"
    yield (
        "\n".join(
            f"1. **{outline.label_of(entry)}.** {_text(outline.headline(entry))} "
            f"([{_text(entry.id)}](#{_anchor(entry.id)}). {outline.standing_of(entry)})"
            for entry in outline.leading(statement)
        )
        or WORDING["no_leading"]
    )


def _entry(entry: Entry) -> Iterator[str]:
    yield f"### {_text(entry.id)}"
    yield f"**{outline.label_of(entry)}.** {_text(outline.headline(entry))}"
    same_as = entry.check and entry.check.same_as
    facts = (
        f"{percent(entry.share)} of the score" if entry.share else "",
        outline.standing_of(entry),
        f"Same cause as [{_text(same_as)}](#{_anchor(same_as)})" if same_as else "",
    )
    yield " · ".join(filter(None, facts))
    if entry.verdict and (entry.context or outline.headline(entry) != entry.text):
        yield f"Criterion: {_text(' › '.join([*entry.context, entry.text]))}"
    if entry.quote:
        yield _quoted(entry.quote, entry.place)
    for cited in entry.citations:
        yield from _code(cited)
    yield entry.reasoning and f"Why: {_text(entry.reasoning)}"
    if entry.check:
        yield f"Second check: {_text(entry.check.reasoning)}"


def _line(entry: Entry) -> str:
    more = [outline.standing_of(entry), *(_place(c) for c in entry.citations[:1] if c.holds)]
    avoided = f"{outline.label_of(entry)}: " if (entry.share or 0) < 0 else ""
    return " ".join(
        filter(None, [f"- **{_text(entry.id)}** {avoided}{_text(outline.headline(entry))}", *more])
    )


def _code(cited: Cited) -> Iterator[str]:
    if not cited.holds:
        yield f"{WORDING['misquoted']}: {_text(cited.path)}, “{_text(cited.quote)}”"
        return
    body = "\n".join(
        f"{'>' if cited.start_line <= number <= cited.end_line else ' '}{number:5} {line}"
        for number, line in enumerate(cited.lines, start=cited.first_line)
    )
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    yield from (_place(cited), f"{fence}\n{body}\n{fence}")


def _closing(statement: Statement, listed: int) -> Iterator[str]:
    clashes = [note for note in statement.notes if note.kind == "contradiction"]
    if clashes:
        yield from (f"## {WORDING['contradictions']}", WORDING["not_graded"])
    for note in clashes:
        yield f"**{_text(note.text)}**"
        yield from (_quoted(note.quote, note.place), _quoted(note.other_quote, note.other_place))
    yield f"## {WORDING['limits']}"
    yield _listed(statement.limits)
    if aside := [note.text for note in statement.notes if note.kind != "contradiction"]:
        yield from (f"{WORDING['set_aside']}:", _listed(aside, listed))
    if skipped := [f"{file['path']}: {file['reason']}" for file in statement.skipped]:
        yield from (f"{WORDING['skipped']}:", _listed(skipped, _MOST_SKIPPED))
    yield outline.colophon(statement)


def _place(cited: Cited) -> str:
    end = f"–{cited.end_line}" if cited.end_line > cited.start_line else ""
    return _linked(f"{cited.path}:{cited.start_line}{end}", cited.url or "")


def _quoted(words: str, place: str) -> str:
    return f"> “{_text(readable(words))}” — {_text(place or 'the paper')}"


def _listed(texts: Sequence[str], most: int = _ALL) -> str:
    return "\n".join(_first([f"- {_text(text)}" for text in texts], most))


def _linked(text: str, url: str) -> str:
    return f"[{_text(text)}]({url})" if url else _text(text)


def _anchor(id_: str) -> str:
    """As GitHub names a heading."""
    return quote(re.sub(r"[^\w -]", "", id_.lower()).replace(" ", "-"))


def _text(text: str) -> str:
    unlinked = _LINKED.sub("\\g<0>\u2060", " ".join(text.split()))
    return _MARKUP.sub(r"\\\g<0>", unlinked)
