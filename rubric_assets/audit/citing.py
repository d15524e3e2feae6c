"""Citations with the lines around them, and their permalinks."""

from collections.abc import Iterable
from dataclasses import dataclass

from rubric_assets.audit.origin import Origin
from rubric_assets.audit.statement import Cited
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.citations import check_citation
from rubric_assets.judging.replies import Quote
from rubric_assets.judging.verdicts import Citation

_AROUND = 3
_MOST_LINES = 40
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Citing:
    repository: Repository
    origin: Origin

    def of_quotes(self, quotes: Iterable[Quote]) -> tuple[Cited, ...]:
        files = self.repository.files
        return self.of(check_citation(said.path, said.quote, (), files) for said in quotes)

    def of(self, citations: Iterable[Citation]) -> tuple[Cited, ...]:
        return tuple(dict.fromkeys(map(self._cited, citations)))

    def _cited(self, citation: Citation) -> Cited:
        path, start, end = citation.path, citation.start_line, citation.end_line
        if not citation.holds:
            return Cited(path, start, end, citation.quote, holds=False)
        first = max(1, start - _AROUND)
        every = self.repository.files[path].removesuffix("\n").split("\n")
        lines = every[first - 1 : end + _AROUND][:_MOST_LINES]
        shown = tuple(_shortened(line, citation.quote) for line in lines)
        url = self.origin.permalink(path, start, end)
        return Cited(path, start, end, citation.quote, True, first, shown, url)


def _shortened(line: str, quote: str) -> str:
    """Around the quote, as in a file of results on one line."""
    if len(line) <= _LONGEST_LINE:
        return line.rstrip()
    start = max(0, line.find(quote.strip()[:30]) - _LONGEST_LINE // 4)
    end = start + _LONGEST_LINE
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
