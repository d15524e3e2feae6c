"""Checking what a judge quotes against the repository."""

import re
from collections.abc import Mapping, Sequence

from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.verdicts import Citation

_SHORTEST_QUOTE = 3
_LONGEST_QUOTE = 4000
_ELLIPSIS = re.compile(r"\[\.\.\.[^\]\n]*\]|\.\.\.|…")


def check_citation(
    path: str, quote: str, evidence: Sequence[Passage], files: Mapping[str, str]
) -> Citation:
    """Find the quote in the named file, first where the judge was shown it. Spacing may differ."""
    path = _resolved(path, evidence, files)
    places = [(p.start_line, p.text) for p in evidence if p.path == path]
    places.append((1, files.get(path, "")))
    for pieces in ([quote], _ELLIPSIS.split(quote.strip("`"))):
        for first_line, text in places:
            if span := _find(pieces, text):
                start, end = (first_line + text.count("\n", 0, offset) for offset in span)
                return Citation(path, start, end, quote, holds=True)
    return Citation(path, 0, 0, quote, holds=False)


def _resolved(path: str, evidence: Sequence[Passage], files: Mapping[str, str]) -> str:
    """The file meant, where a model shortens a path or adds a line number."""
    if path in files:
        return path
    tidy = re.sub(r"(:L?\d+(-L?\d+)?| \(\w+\))$", "", path.strip(" `").replace("\\", "/"))
    tidy = tidy.removeprefix("./")
    meant = {other for other in [p.path for p in evidence] or files if other.endswith(f"/{tidy}")}
    return tidy if tidy in files else meant.pop() if len(meant) == 1 else path


def _find(pieces: Sequence[str], text: str) -> tuple[int, int] | None:
    """The offsets that the pieces span, if all occur in their order."""
    wanted = [piece.split() for piece in pieces if piece.strip()]
    longest = max((len("".join(words)) for words in wanted), default=0)
    if not _SHORTEST_QUOTE <= longest <= _LONGEST_QUOTE:
        return None
    spans = [(0, 0)]
    for words in wanted:
        match = re.compile(r"\s+".join(map(re.escape, words))).search(text, spans[-1][1])
        if match is None:
            return None
        spans.append(match.span())
    return spans[1][0], spans[-1][1]
