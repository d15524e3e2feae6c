"""The setting `grounded`: criteria that quote the paper, weighed by what the paper claims."""

from dataclasses import replace

from rubric_assets.generation.grounded.draft import Draft
from rubric_assets.generation.grounded.rounds import estimate_grounded, write_grounded
from rubric_assets.generation.grounded.stepwise import write_grounded_stepwise
from rubric_assets.generation.stepwise import STEPWISE
from rubric_assets.generation.writer import Writer
from rubric_assets.llm.schemas import reply_schema

WRITER = Writer(
    write_grounded,
    estimate_grounded,
    ("grounded", "grounded_ask", "grounded_repair"),
    formats=(reply_schema(Draft),),
    stepwise=replace(STEPWISE, write=write_grounded_stepwise),
)
