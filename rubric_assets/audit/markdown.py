"""The statement as Markdown, for an issue or a pull request. Others' text stays text."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from rubric_assets.audit import outline
from rubric_assets.audit.outline import WORDING, percent
from rubric_assets.audit.statement import GENERATOR, Cited, Entry, Statement

_MARKUP = re.compile(r"[\\`*_\[\]<>|$~&!#]")
# GitHub makes links and mentions of these after it has read the Markdown, escapes and all.
_LINKED = re.compile(r"@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)|\bGH-(?=\d)", re.IGNORECASE)
_BRIEF_GROUPS = ("not_shown", "met")
_MOST_SKIPPED = 20


def as_markdown(statement: Statement) -> str:
    return "\n\n".join(filter(None, [f"<!-- {GENERATOR} -->", *blocks(statement)])) + "\n"


def blocks(statement: Statement) -> Iterator[str]:
    yield from _answer(statement)
    for key, (title, meaning) in WORDING["groups"].items():
        entries = [
            e for e in (*statement.findings, *statement.unscored) if outline.group_of(e) == key
        ]
        if entries:
            yield from (f"## {title} ({len(entries)})", meaning)
        if key in _BRIEF_GROUPS:
            yield "\n".join(map(_line, entries))
        else:
            yield from (block for entry in entries for block in _entry(entry))
    yield from _closing(statement)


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
    return " ".join(filter(None, [f"- **{_text(entry.id)}** {avoided}{_text(entry.text)}", *more]))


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


def _closing(statement: Statement) -> Iterator[str]:
    clashes = [note for note in statement.notes if note.kind == "contradiction"]
    if clashes:
        yield from (f"## {WORDING['contradictions']}", WORDING["not_graded"])
    for note in clashes:
        yield f"**{_text(note.text)}**"
        yield from (_quoted(note.quote, note.place), _quoted(note.other_quote, note.other_place))
    yield f"## {WORDING['limits']}"
    yield _listed(statement.limits)
    if aside := [note.text for note in statement.notes if note.kind != "contradiction"]:
        yield from (f"{WORDING['set_aside']}:", _listed(aside))
    if skipped := [f"{file['path']}: {file['reason']}" for file in statement.skipped]:
        more = [f"and {len(skipped) - _MOST_SKIPPED} more"] * (len(skipped) > _MOST_SKIPPED)
        yield from (f"{WORDING['skipped']}:", _listed([*skipped[:_MOST_SKIPPED], *more]))
    yield outline.colophon(statement)


def _place(cited: Cited) -> str:
    end = f"–{cited.end_line}" if cited.end_line > cited.start_line else ""
    return _linked(f"{cited.path}:{cited.start_line}{end}", cited.url or "")


def _quoted(words: str, place: str) -> str:
    return f"> “{_text(words)}” — {_text(place or 'the paper')}"


def _listed(texts: Sequence[str]) -> str:
    return "\n".join(f"- {_text(text)}" for text in texts)


def _linked(text: str, url: str) -> str:
    return f"[{_text(text)}]({url})" if url else _text(text)


def _anchor(id_: str) -> str:
    """As GitHub names a heading."""
    return quote(re.sub(r"[^\w -]", "", id_.lower()).replace(" ", "-"))


def _text(text: str) -> str:
    unlinked = _LINKED.sub("\\g<0>\u2060", " ".join(text.split()))
    return _MARKUP.sub(r"\\\g<0>", unlinked)
