"""A small project made from the demo, and a scripted endpoint that plays all of its models."""

import json
import shutil
import zlib
from pathlib import Path

import yaml

from rubric_assets.project import Project
from rubric_assets.spec.loading import read_spec_file
from rubric_assets.study.execution import materialize
from rubric_assets.study.results import publish_study, stages_of
from rubric_assets.study.study import Replay, Study
from rubric_assets.warehouse.querying import query
from tests.support import writer
from tests.support.server import schema_of

DEMO = Path(__file__).resolve().parents[2] / "specs" / "demo"
FIRST, SECOND = sorted(path.name for path in (DEMO / "papers").iterdir())


def is_judging(body):
    return "verdict" in (schema_of(body) or {}).get("properties", ())


def respond(body):
    """A verdict is a hash of the request: arbitrary, and the same every time."""
    if not is_judging(body):
        return writer.respond(body)
    passed = zlib.crc32(json.dumps(body["messages"]).encode()) % 2
    return json.dumps({"reasoning": "Scripted.", "verdict": "pass" if passed else "fail"})


class SmallProject:
    def __init__(
        self, root, papers=(FIRST, SECOND), candidates=("complete", "method-only", "empty")
    ):
        self.root = root
        self.project = Project(root)
        self.spec_path = root / "specs" / "small.yaml"
        self.papers, self.candidates = root / "papers", root / "candidates"
        self.spec = {
            "version": 1,
            "name": "small",
            "papers": {"path": "../papers"},
            "candidates": {"path": "../candidates"},
        }
        for paper in papers:
            self.add_paper(paper, candidates)
        self.change()

    def add_paper(self, paper, candidates=("complete", "method-only", "empty")):
        for candidate in candidates:
            shutil.copytree(
                DEMO / "candidates" / paper / candidate, self.candidates / paper / candidate
            )
        shutil.copytree(DEMO / "papers" / paper, self.papers / paper)

    def change(self, **sections):
        self.spec |= sections
        self.spec_path.parent.mkdir(exist_ok=True)
        self.spec_path.write_text(yaml.safe_dump(self.spec, sort_keys=False))

    def use_endpoint(self, server, settings=("direct",), **model):
        config = {"base_url": server.base_url, "price": {"input": 1, "output": 2}, **model}
        self.change(
            models={name: {"model": name, **config} for name in ("writer", "grader")},
            generate={"models": ["writer"], "settings": list(settings)},
            judge={"model": "grader"},
        )

    def study(self, **replay):
        return Study(read_spec_file(self.spec_path), self.project, Replay(**replay))

    def compute(self, **replay):
        """What a run does, without Dagster. Returns the outcomes by stage and paper."""
        study = self.study(**replay)
        outcomes = {
            (stage.name, paper): materialize(study, stage, paper, print)
            for stage in stages_of(study)
            for paper in study.partitions(stage)
            if not study.is_done(stage, paper) and not study.blocker(stage, paper)
        }
        publish_study(study, print)
        return outcomes

    def sql(self, text):
        return [tuple(row.values()) for row in query(self.project.database, text)]

    def column(self, text):
        return [value for (value,) in self.sql(text)]
