"""How often the file that a human grader cited is among the evidence, beside simpler designs."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bm25s
import numpy as np

from benchmarks.graded_submissions import Submission, graded_submissions, parse_locations
from rubric_assets.cli.output import print_table
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.evidence.passages import Passage, whole_file
from rubric_assets.judging.evidence.query import Query, query_for
from rubric_assets.judging.evidence.ranking import Ranker, Weights
from rubric_assets.judging.evidence.search import Search
from rubric_assets.judging.evidence.selection import select
from rubric_assets.rubric.reading import read_rubric

Ranking = list[list[Passage]]
_WINDOW = 30


@dataclass(frozen=True)
class Cited:
    query: Query
    paths: set[str]
    lines: list[int]


def cited_leaves(submission: Submission) -> list[Cited]:
    """The passed Code Development leaves whose explanation names a file of the submission."""
    tree = json.loads(submission.grading.read_text(encoding="utf-8"))
    cited = []
    for criterion, leaf in zip(
        read_rubric(submission.grading).criteria, _leaves(tree), strict=True
    ):
        names = re.findall(r"[\w./-]+\.\w+", leaf["explanation"])
        paths = {p for p in submission.repository.files for n in names if f"/{p}".endswith(f"/{n}")}
        if paths and leaf["score"] == 1 and leaf["task_category"] == "Code Development":
            lines = [int(line) for line in re.findall(r"\bL(\d+)", leaf["explanation"])]
            cited.append(Cited(query_for(criterion), paths, lines))
    return cited


def file_recall(cited: Sequence[Cited], found: Sequence[Sequence[Passage]]) -> float:
    first_ten = (list(dict.fromkeys(p.path for p in passages))[:10] for passages in found)
    return float(np.mean([bool(c.paths & set(f)) for c, f in zip(cited, first_ten, strict=True)]))


def _line_recall(cited: Sequence[Cited], found: Ranking) -> float:
    hits = [
        any(p.path in c.paths and p.start_line <= n <= p.end_line for p in ps for n in c.lines)
        for c, ps in zip(cited, found, strict=True)
        if c.lines
    ]
    return float(np.mean(hits))


def _leaves(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if not node["sub_tasks"]:
        yield node
    for child in node["sub_tasks"]:
        yield from _leaves(child)


def _first_chars(passages: Sequence[Passage], scores: np.ndarray) -> list[Passage]:
    ranked = [passages[number] for number in np.argsort(-scores, kind="stable")]
    ends = np.cumsum([len(passage.text) for passage in ranked])
    return ranked[: int(np.searchsorted(ends, 12_000, side="right"))]


def _bm25(passages: Sequence[Passage], queries: Sequence[str]) -> np.ndarray:
    def words(texts: Sequence[str]) -> Any:
        split = [text.replace("_", " ") for text in texts]
        return bm25s.tokenize(split, stopwords="en", return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(words([f"{p.path}\n{p.text}" for p in passages]), show_progress=False)
    return np.array([index.get_scores(query) for query in words(queries)])


def _baselines(submission: Submission, cited: Sequence[Cited]) -> Iterator[tuple[str, Ranking]]:
    texts = [leaf.query.text for leaf in cited]
    files = [
        whole_file(path, text)
        for path, text in submission.repository.files.items()
        if path.endswith((".py", ".sh", ".md", ".toml", ".yaml"))
    ]
    ranked = np.argsort(-_bm25(files, texts), kind="stable")
    yield "BM25, ten whole files", [[files[n] for n in row[:10]] for row in ranked]
    windows = [
        Passage(file.path, start + 1, start + _WINDOW, "\n".join(lines[start : start + _WINDOW]))
        for file in files
        for lines in [file.text.split("\n")]
        for start in range(0, len(lines), _WINDOW)
    ]
    embed = open_embedder().embed
    words = _bm25(windows, texts)
    meaning = embed(texts) @ embed([f"{p.path}\n{p.text}" for p in windows]).T
    fused = sum(1 / (60 + np.argsort(np.argsort(-scores))) for scores in (words, meaning))
    for name, scores in (("BM25", words), ("MiniLM", meaning), ("both fused", np.array(fused))):
        yield f"30-line passages, {name}", [_first_chars(windows, row) for row in scores]


def _designs(submission: Submission, cited: Sequence[Cited]) -> Iterator[tuple[str, Ranking]]:
    search = Search(submission.repository, open_embedder())
    queries = [leaf.query for leaf in cited]
    for name, weights in (
        ("syntax passages from ten files", Weights(file=0, path=0, layout=0)),
        ("+ the file's words and meaning", Weights(path=0, layout=0)),
        ("+ its path and folders", Weights(layout=0)),
    ):
        ranker = Ranker(search.index, weights)
        pairs = zip(queries, search.embed(queries), strict=True)
        yield name, [select(search.index, q, ranker.scores(q, v), 12_000) for q, v in pairs]
    yield "+ its depth and imports (shipped)", [list(found) for found in search.passages(queries)]


def _command_seconds(grading: Path, repository: Path) -> list[float]:
    """The whole command with an empty cache, then again."""
    command = [sys.executable, "-m", "rubric_assets", "evidence", grading, repository, "--json"]
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start = time.perf_counter()
            environment = os.environ | {"RUBRICS_CACHE": cache}
            subprocess.run([*map(str, command)], env=environment, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    locations = parse_locations(__doc__)
    submissions = graded_submissions(locations)
    for submission in submissions:
        cited = cited_leaves(submission)
        rows = [
            (
                name,
                file_recall(cited, found),
                _line_recall(cited, found),
                round(np.mean([sum(len(p.text) for p in passages) for passages in found])),
            )
            for name, found in (*_baselines(submission, cited), *_designs(submission, cited))
        ]
        title = f"{submission.name}: {len(cited)} leaves, {sum(bool(c.lines) for c in cited)} lines"
        print_table(("design", "cited file", "cited line", "characters"), rows, title)
    cold, warm = _command_seconds(submissions[0].grading, locations.rice)
    print(
        f"rubrics evidence on rice: {cold:.1f} s cold, {warm:.1f} s unchanged ({cold / warm:.0f}x)"
    )


if __name__ == "__main__":
    main()
