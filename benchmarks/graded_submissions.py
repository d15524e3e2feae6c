"""The two submissions that people graded, for the benchmarks of the judge."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.repository import Repository


@dataclass(frozen=True)
class Submission:
    name: str
    grading: Path
    repository: Repository

    @property
    def paper(self) -> str:
        return self.grading.parents[2].name


def locations_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds paperbench/ and agent_runs/")
    parser.add_argument("rice", type=Path, help="chengzelei/RICE at 4962aeb")
    parser.add_argument("stay_on_topic", type=Path, help="JudgeEval's submission.tar")
    return parser


def parse_locations(description: str | None) -> argparse.Namespace:
    return locations_parser(description).parse_args()


def graded_submissions(locations: argparse.Namespace) -> list[Submission]:
    gradings = locations.data / "paperbench" / "judge_eval"
    return [
        Submission(
            name,
            next(gradings.glob(f"{name}*/0/grading/expected_result.json")),
            read_repository(at),
        )
        for name, at in (("rice", locations.rice), ("stay-on-topic", locations.stay_on_topic))
    ]
