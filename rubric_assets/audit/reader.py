"""The paper and the repository side by side. Both of the audit's own passes open with them."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.corpus.statements import roles, statements
from rubric_assets.generation.passages import room, writer_sections
from rubric_assets.generation.prompting import told_unread, user
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.sizes import tokens
from rubric_assets.judging.reading.view import View
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.options import LATEST_SPEC_VERSION

_REPLY_TOKENS = 12_000
# Shares of the context that is left beside the reply.
_PAPER_SHARE = 0.45
_SPARE_SHARE = 0.7
"""The paper may have what a small repository leaves of this."""
_QUESTION_SHARE = 0.12
_FURTHER_FILES_SHARE = 0.08
_ROLES_BY_NEED = ("method", "setup", "results", "summary", "appendix", "background")
_STEERING_STATEMENTS = 60


def prompt(name: str, **values: object) -> str:
    text = (files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    return Template(text.strip()).substitute(values)


class Reader:
    def __init__(self, paper: Paper, repository: Repository, config: ModelConfig) -> None:
        self.reply_tokens = min(_REPLY_TOKENS, config.context_tokens // 6)
        free = room(
            config, tokens(prompt("auditor") + prompt("check", claims="")), self.reply_tokens
        )
        self.question_tokens = int(free * _QUESTION_SHARE)
        self._further_tokens = int(free * _FURTHER_FILES_SHARE)
        spare = free * _SPARE_SHARE - sum(map(tokens, repository.files.values()))
        text, self.sections_cut = _paper_within(paper, int(max(spare, free * _PAPER_SHARE)))
        shown = fenced("the paper", text) + told_unread(paper, LATEST_SPEC_VERSION)
        left = free - tokens(shown) - self.question_tokens
        self.view = View(repository, _steering(paper), left, reserve=self._further_tokens)
        self._further_tokens = max(0, min(self._further_tokens, left - tokens(self.view.text)))
        self._opening = (
            {"role": "system", "content": prompt("auditor")},
            user(f"{shown}\n\n{self.view.text}"),
            {"role": "assistant", "content": "I have read the paper and the repository."},
        )

    def request(self, question: str, about: Sequence[str] = ()) -> Request:
        """Where the repository did not fit, further files that bear on `about` come with it."""
        queries = [Query(text, need="code") for text in about]
        further = self.view.beside(queries, self._further_tokens) if queries else []
        asked = "\n\n".join([*(excerpt.block for excerpt in further), question])
        return Request((*self._opening, user(asked)), reply_tokens=self.reply_tokens)


def _steering(paper: Paper) -> list[Query]:
    """Not the rubric, which is still being written when the first pass goes out."""
    ranked = sorted(statements(paper), key=lambda statement: -statement.salience)
    return [Query(statement.text, need="code") for statement in ranked[:_STEERING_STATEMENTS]]


def _paper_within(paper: Paper, limit: int) -> tuple[str, list[str]]:
    """Its text, and the headings of the sections that had to be shortened or left out."""
    sections, need = writer_sections(paper), dict(roles(paper))
    kept: dict[Section, str] = {}
    for section in sorted(sections, key=lambda s: _ROLES_BY_NEED.index(need.get(s, "setup"))):
        kept[section] = section.text[: len(section.text) * max(0, limit) // tokens(section.text)]
        limit -= tokens(section.heading + kept[section])
    short = [section for section in sections if kept[section] != section.text]
    blocks: Iterable[str] = (
        f"## {section.heading}\n\n{kept[section]}"
        + "\n[the rest is not shown]" * (section in short)
        for section in sections
    )
    return "\n\n".join([f"# {paper.title}", *blocks]), [section.heading for section in short]
