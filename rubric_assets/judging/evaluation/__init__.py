"""Judging the judge: its verdicts against labelled ones."""

from rubric_assets.judging.evaluation.gradings import Grading, find_gradings, label_rows
from rubric_assets.judging.evaluation.rows import metric_rows

__all__ = ["Grading", "find_gradings", "label_rows", "metric_rows"]
