"""The Python names that keep working in every release. All other modules are internal."""

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import RubricsError
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_graded, read_rubric
from rubric_assets.rubric.scoring import Score, score
from rubric_assets.rubric.writing import write_rubric

__all__ = [
    "Criterion",
    "Paper",
    "Repository",
    "Rubric",
    "RubricsError",
    "Score",
    "read_graded",
    "read_paper",
    "read_repository",
    "read_rubric",
    "score",
    "write_rubric",
]
