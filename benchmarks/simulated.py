"""A made-up study of any size, to time and test the views and the report. Never a result."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows, intrinsic_rows, summary_rows
from rubric_assets.metrics.systems import system_rows
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.scoring import score
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.inputs import CandidateRow, PaperRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow, ScoreRow
from rubric_assets.warehouse.tables.measured import MetricRow
from rubric_assets.warehouse.tables.provenance import ExperimentRow
from rubric_assets.warehouse.tables.written import RubricRow
from tests.support.embedder import WordEmbedder

EXPERIMENT = "simulated"
_OPTIONS = MetricOptions()
_TOPICS = ("language models", "reinforcement learning", "computer vision")
_CATEGORIES = ("Code Development", "Code Development", "Code Execution", "Result Analysis")
_WORDS = [a + b + c for a in "bdfklmprst" for b in "aeiou" for c in ("del", "ter", "nic", "son")]
# Setting, model, origin, and how far its scores stray from a candidate's true quality.
_ARMS = (
    ("reference", "none", "reference", 0.0),
    ("extract", "none", "floor", 0.7),
    *(
        (setting, model, "generated", noise * scale)
        for model, scale in (("large", 1.0), ("small", 1.4))
        for setting, noise in zip(
            ("direct", "example", "scaffold", "skill"), (0.3, 0.25, 0.2, 0.05), strict=True
        )
    ),
)


@dataclass(frozen=True)
class Size:
    papers: int = 20
    criteria: int = 100
    candidates: int = 5


def build(path: Path, rows: list[Row]) -> Path:
    """A database of the rows, with a priced call in the ledger for each call that they name."""
    build_database(path, [(EXPERIMENT, row) for row in rows])
    with duckdb.connect(path) as connection:
        connection.execute(
            """INSERT INTO llm_calls BY NAME
            SELECT unnest(call_ids) AS call_id, experiment, 'rubrics' AS stage, paper, model,
                20000 AS input_tokens, 4000 AS output_tokens,
                if(model = 'large', 0.1, 0.02) * if(uses_scaffold, 6, 1) AS cost_usd
            FROM rubrics
            UNION ALL
            SELECT unnest(call_ids), experiment, 'judgments', paper, 'grader', 4000, 200, 0.001
            FROM scores"""
        )
    return path


def study_rows(size: Size) -> list[Row]:
    generator = random.Random(0)
    rows = [row for n in range(size.papers) for row in _paper_rows(n, size, generator)]
    rubrics, metrics, scores, candidates = (
        [row for row in rows if isinstance(row, kind)]
        for kind in (RubricRow, MetricRow, ScoreRow, CandidateRow)
    )
    experiment = ExperimentRow(
        description="Random numbers in the shape of a study.",
        spec_hash="0",
        spec="name: simulated",
        judge="grader",
        weak_judge=False,
        embedding="words",
        threshold=_OPTIONS.headline_threshold,
    )
    systems = system_rows(rubrics, candidates, scores, _OPTIONS)
    return [experiment, *rows, *systems, *summary_rows(rubrics, metrics, scores, _OPTIONS)]


def _paper_rows(number: int, size: Size, generator: random.Random) -> Iterator[Row]:
    paper = f"paper-{number:02}"
    yield PaperRow(
        paper=paper,
        title=f"Simulated paper {number}",
        format="markdown",
        topic=_TOPICS[number % len(_TOPICS)],
        topic_inferred=False,
        n_sections=0,
        n_words=0,
        addendum="",
        judge_addendum="",
        content_hash="",
    )
    quality = {f"agent-{n}": generator.uniform(0.1, 0.9) for n in range(size.candidates)}
    for name in quality:
        files = {"n_files": 1, "n_skipped": 0, "content_hash": ""}
        yield CandidateRow(paper=paper, candidate=name, system=name, synthetic=False, **files)
    reference, reference_scores = _rubric(size, None, 1.0, generator), []
    for setting, model, origin, noise in _ARMS:
        rubric = reference if origin == "reference" else _rubric(size, reference, noise, generator)
        subject = RubricRow(
            paper=paper,
            rubric_id=f"{paper}/{setting}/{model}/0",
            setting=setting,
            model=model,
            origin=origin,
            scale="importance",
            n_criteria=size.criteria,
            uses_example=setting in ("example", "scaffold", "skill"),
            uses_scaffold=setting in ("scaffold", "skill"),
            uses_skill=setting == "skill",
            excluded_reason="it supplied the skill" if (setting, number) == ("skill", 0) else None,
            content_hash="",
            call_ids=[generator.randbytes(16).hex()] * (origin == "generated"),
        )
        judged = [
            row
            for name, true in quality.items()
            for row in _judge(subject, rubric, name, generator.gauss(true, noise), generator)
        ]
        scores = [row for row in judged if isinstance(row, ScoreRow)]
        yield from (subject, *criterion_rows(paper, subject.rubric_id, rubric), *judged)
        if origin == "reference":
            reference_scores = scores
        else:
            yield from intrinsic_rows(subject, rubric, reference, WordEmbedder(), _OPTIONS)
            yield from extrinsic_rows(subject, scores, reference_scores)


def _rubric(size: Size, like: Rubric | None, noise: float, generator: random.Random) -> Rubric:
    criteria = []
    for n in range(size.criteria):
        words = generator.sample(_WORDS, 24)
        if like and generator.random() > noise:
            kept = generator.randint(14, 24)
            words[:kept] = generator.choice(like.criteria).text.split()[:kept]
        importance = generator.randint(3 if like else 1, 5)
        criteria.append(Criterion(f"c{n}", " ".join(words), importance))
    return Rubric(tuple(replace(c, category=generator.choice(_CATEGORIES)) for c in criteria))


def _judge(
    subject: RubricRow, rubric: Rubric, candidate: str, chance: float, generator: random.Random
) -> Iterator[Row]:
    key = {"paper": subject.paper, "rubric_id": subject.rubric_id, "candidate": candidate}
    verdicts = {c.id: "pass" if generator.random() < chance else "fail" for c in rubric.criteria}
    calls = {name: generator.randbytes(16).hex() for name in verdicts}
    for name, verdict in verdicts.items():
        reasoning = " ".join(generator.choices(_WORDS, k=40))
        yield JudgmentRow(
            **key, criterion_id=name, verdict=verdict, reasoning=reasoning, call_ids=[calls[name]]
        )
        if verdict == "pass":
            place = {"path": "src/train.py", "start_line": 10, "end_line": 11}
            quote = "{} = {}({})\nreturn {}".format(*generator.choices(_WORDS, k=4))
            yield CitationRow(**key, criterion_id=name, **place, quote=quote, holds=True)
    passed = list(verdicts.values()).count("pass")
    yield ScoreRow(
        **key,
        judge="grader",
        score=score(rubric, verdicts).value,
        judged_share=1.0,
        n_passed=passed,
        n_failed=len(verdicts) - passed,
        call_ids=list(calls.values()),
    )
