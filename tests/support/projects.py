"""A small project made from the demo, and a scripted endpoint that plays all of its models."""

import json
import shutil
import zlib
from functools import cached_property
from pathlib import Path

import dagster as dg
import yaml

from rubric_assets.defs.launching import run_on
from rubric_assets.project import Project
from rubric_assets.spec.loading import read_spec_file
from rubric_assets.study.study import RunMode, Study
from rubric_assets.warehouse.querying import query
from tests.support import writer
from tests.support.server import schema_of

DEMO = Path(__file__).resolve().parents[2] / "specs" / "demo"
FIRST, SECOND = "momentum-restart", "optimistic-bandit"
_INSTANCES = []  # Kept, as SQLite complains when another thread collects one.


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

    def study(self, **mode):
        return Study(read_spec_file(self.spec_path), self.project, RunMode(**mode))

    @cached_property
    def _instance(self):
        """In memory, as writing Dagster's events would take most of a test's time."""
        _INSTANCES.append(dg.DagsterInstance.ephemeral())
        return _INSTANCES[-1]

    def compute(self, **mode):
        """`rubrics run` without its report. Returns how each step ended, by asset and paper."""
        log = run_on(self._instance, self.study(**mode), print, report=False)
        assert not log.crashes
        return log.attempts

    def sql(self, text):
        return [tuple(row.values()) for row in query(self.project.database, text)]

    def column(self, text):
        return [value for (value,) in self.sql(text)]
