"""Cutting a paper into pieces that a model can read, with nothing left out."""

from dataclasses import dataclass

from semantic_text_splitter import MarkdownSplitter

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.statements import roles
from rubric_assets.errors import CallError
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.tokens import estimate_tokens

_RUBRIC_TOKENS = 8000
_SMALLEST_ROOM = 100
# Token counts are estimates, so some of the context stays unused.
_USABLE_SHARE = 0.9


@dataclass(frozen=True)
class PaperPart:
    heading: str
    text: str
    reports_results: bool


def reply_tokens(config: ModelConfig) -> int:
    return min(_RUBRIC_TOKENS, config.context_tokens // 4)


def room(config: ModelConfig, prompt_tokens: int, reply: int | None = None) -> int:
    """The tokens left for the paper beside a prompt and the reply."""
    left = (
        int(config.context_tokens * _USABLE_SHARE) - prompt_tokens - (reply or reply_tokens(config))
    )
    if left < _SMALLEST_ROOM:
        raise CallError(
            f"{config.model}: the instructions take about {prompt_tokens} tokens, which leaves no "
            f"room for the paper in a context of {config.context_tokens}; raise `context_tokens` "
            "or use a shorter skill"
        )
    return left


def writer_sections(paper: Paper) -> list[Section]:
    """What a writer may see: never the judge's addendum."""
    addendum = Section("Addendum: clarifications for reproducing the paper", paper.addendum)
    return [*paper.sections, addendum] if paper.addendum.strip() else list(paper.sections)


def cut(text: str, tokens: int) -> list[str]:
    if estimate_tokens(text) <= tokens:
        return [text]
    # Cutting by characters is far quicker than counting tokens at every possible cut.
    characters = max(1, int(len(text) * tokens / estimate_tokens(text) * 0.9))
    pieces = MarkdownSplitter(characters, trim=False).chunks(text)
    return [part for piece in pieces for part in cut(piece, tokens)] if len(pieces) > 1 else pieces


def section_passages(paper: Paper, tokens: int) -> list[PaperPart]:
    """Each section by itself, cut where it is longer than `tokens`."""
    results = {section for section, role in roles(paper) if role in ("results", "summary")}
    return [
        PaperPart(section.heading, piece.strip(), section in results)
        for section in writer_sections(paper)
        for piece in cut(section.text, tokens)
        if piece.strip()
    ]


def parts(paper: Paper, tokens: int) -> list[str]:
    """The paper as Markdown, in as few parts of `tokens` as its sections allow."""
    blocks = [f"# {paper.title}"]
    for section in writer_sections(paper):
        heading = f"## {section.heading}"
        body_tokens = max(tokens // 2, tokens - estimate_tokens(heading) - 4)
        blocks += [f"{heading}\n\n{piece.strip()}" for piece in cut(section.text, body_tokens)]
    groups: list[list[str]] = []
    used = tokens
    for block in blocks:
        size = estimate_tokens(block) + 1
        if used + size > tokens:
            groups.append([])
            used = 0
        groups[-1].append(block)
        used += size
    return ["\n\n".join(group) for group in groups]
