"""A project that the first release made must open in this one. See freeze.py."""

import json
import shutil
from contextlib import chdir, contextmanager
from dataclasses import replace

import pytest

from rubric_assets.cli import main
from rubric_assets.spec.model import Spec
from rubric_assets.study import papers
from tests.released import freeze
from tests.released.freeze import HERE, SPECS, rubrics, unpack
from tests.support.server import LoopbackServer

SURFACE = json.loads((HERE / "surface.json").read_text())


def sql(text):
    return rubrics("sql", text)


@contextmanager
def opened(folder):
    with LoopbackServer() as server, chdir(folder):
        unpack(folder, server.base_url)
        yield
        assert server.calls == 0


def assert_frozen_figures(folder):
    found = freeze.figures(sql)
    for table, rows in json.loads((folder / "figures.json").read_text()).items():
        # Later releases add metrics, which have no frozen value.
        if table.endswith("metrics"):
            known = [row[:-1] for row in rows]
            found[table] = [row for row in found[table] if row[:-1] in known]
        assert len(found[table]) == len(rows), table
        for ours, theirs in zip(found[table], rows, strict=True):
            close = [pytest.approx(v, abs=1e-6) if isinstance(v, float) else v for v in theirs]
            assert ours == close, table


class TestAsItWasLeft:
    @pytest.fixture(scope="class")
    @staticmethod
    def folder(tmp_path_factory):
        with opened(folder := tmp_path_factory.mktemp("released")):
            for name in SPECS:
                rubrics("run", f"specs/{name}.yaml")
            yield folder

    def test_it_gives_the_same_figures_with_no_call(self, folder):
        assert_frozen_figures(folder)

    def test_every_column_is_there_with_its_type(self, folder):
        found = freeze.columns(sql)
        for table, columns in SURFACE["columns"].items():
            assert set(columns) <= set(found[table]), table

    def test_its_sheets_are_read_and_hold_nothing_new(self, folder):
        assert rubrics("review", "import", "rubric.csv")["is_new"] is False
        assert rubrics("review", "import", "verdicts.csv")["n_new"] == 0

    def test_one_candidates_verdicts_and_the_reports_tables_are_exported(self, folder):
        of = ("main", "momentum-restart/checklist", "--candidate", "complete")
        assert rubrics("review", "export", *of, "--out", "one.csv")["n_rows"] == 3
        rubrics("report", "specs/files.yaml", "--export", "tables")
        suffixes = {path.suffix for path in (folder / "tables").rglob("*")}
        assert {".csv", ".parquet", ".md", ".tex", ".svg"} <= suffixes

    def test_every_json_key_is_there(self, folder):
        for line, keys in SURFACE["json_keys"].items():
            assert set(keys) <= freeze.json_keys(rubrics(*line.split())), line


def test_its_paid_work_is_taken_over_and_needs_no_replay(tmp_path):
    with opened(tmp_path):
        shutil.rmtree("warehouse/responses/calls")
        for name in SPECS:
            assert rubrics("plan", f"specs/{name}.yaml")["calls_high"] == 0
            assert rubrics("run", f"specs/{name}.yaml", "--offline")["failures"] == []
        assert_frozen_figures(tmp_path)


def test_a_paper_that_is_now_read_differently_keeps_its_paid_work(tmp_path, monkeypatch):
    read_paper = papers.read_paper
    monkeypatch.setattr(papers, "read_paper", lambda p: replace(read_paper(p), addendum="More."))
    with opened(tmp_path):
        spec = tmp_path / "specs/files.yaml"
        (tmp_path / "none").mkdir()
        spec.write_text(spec.read_text() + "imports: {later: {path: ../none}}\n")
        planned = rubrics("plan", "specs/files.yaml")
        assert planned["calls_high"] == 0 < planned["outdated"]


def test_the_responses_alone_replay_it_offline(tmp_path):
    with opened(tmp_path):
        shutil.rmtree("warehouse/results")
        for name in SPECS:
            rubrics("run", f"specs/{name}.yaml", "--offline")
        assert_frozen_figures(tmp_path)
        written = sql("SELECT rubric_id, call_ids[1] AS id FROM rubrics WHERE experiment = 'main'")
        judged = sql(
            "SELECT experiment, call_ids FROM judgments WHERE candidate = 'complete' AND "
            "rubric_id = 'momentum-restart/reference' AND criterion_id = 'method-1' ORDER BY 1"
        )
    assert {
        "momentum-restart/direct/writer/0": "1018b384d8ba995bf2328cba4eddef70",
        "momentum-restart/scaffold/writer/0": "cd0bdc10ddf01fcd8a03e179e8d56503",
        "optimistic-bandit/example/writer/0": "e055e7892c22deca26e01f819167ad02",
        "optimistic-bandit/skill/writer/0": "ccea24eab9b884d0e2355d0288ee3b60",
    }.items() <= {row["rubric_id"]: row["id"] for row in written}.items()
    assert [row["call_ids"][0] for row in judged] == [
        "ae938daf7e348d1e1f7e8cc0ee6f8612",
        "b6f7f49ddb99d6d6e2f42f49f32366fc",
    ]


def test_every_command_has_its_flags_and_their_choices():
    found = dict(freeze.flags(main))
    for command, flags in SURFACE["flags"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(found[command][flag]), f"{command} {flag}"


def test_every_spec_key_is_there_with_its_values():
    schema = Spec.model_json_schema()
    assert set(SURFACE["spec_keys"]) <= set(freeze.spec_keys(schema, schema["$defs"]))
