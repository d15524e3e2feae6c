"""A project that any release made must open in this one. See freezing.py."""

import json
import shutil
from contextlib import chdir, contextmanager
from dataclasses import replace

import pytest

from rubric_assets import api
from rubric_assets.cli import main
from rubric_assets.study import papers
from tests.released import freezing
from tests.released.first.freeze import RELEASE as FIRST
from tests.released.freezing import rubrics, sql
from tests.released.second.freeze import RELEASE as SECOND
from tests.support.server import LoopbackServer


@pytest.fixture(scope="module", params=[FIRST, SECOND], ids=lambda release: release.folder.name)
def release(request):
    return request.param


@contextmanager
def opened(release, folder):
    with LoopbackServer() as server, chdir(folder):
        release.unpack(folder, server.base_url)
        yield
        assert server.calls == 0


def assert_frozen_figures(release, folder):
    found = release.figures()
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
    def folder(release, tmp_path_factory):
        with opened(release, folder := tmp_path_factory.mktemp("released")):
            for name in release.specs:
                rubrics("run", f"specs/{name}.yaml")
            yield folder

    def test_it_gives_the_same_figures_with_no_call(self, release, folder):
        assert_frozen_figures(release, folder)

    def test_every_column_is_there_with_its_type(self, release, folder):
        found = freezing.columns()
        for table, columns in release.surface["columns"].items():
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

    def test_every_json_key_is_there(self, release, folder):
        with LoopbackServer(release.respond) as server:
            for line, keys in release.surface["json_keys"].items():
                assert set(keys) <= freezing.keys_of(line, server), line


def test_its_paid_work_is_taken_over_and_needs_no_replay(release, tmp_path):
    with opened(release, tmp_path):
        shutil.rmtree("warehouse/responses/calls")
        for name in release.specs:
            assert rubrics("plan", f"specs/{name}.yaml")["calls_high"] == 0
            assert rubrics("run", f"specs/{name}.yaml", "--offline")["failures"] == []
        assert_frozen_figures(release, tmp_path)


def test_a_paper_that_is_now_read_differently_keeps_its_paid_work(release, tmp_path, monkeypatch):
    read_paper = papers.read_paper
    monkeypatch.setattr(papers, "read_paper", lambda p: replace(read_paper(p), addendum="More."))
    with opened(release, tmp_path):
        spec = tmp_path / "specs/files.yaml"
        (tmp_path / "none").mkdir()
        spec.write_text(spec.read_text() + "imports: {later: {path: ../none}}\n")
        planned = rubrics("plan", "specs/files.yaml")
        assert planned["calls_high"] == 0 < planned["outdated"]


def test_the_responses_alone_replay_a_version_1_spec_offline(tmp_path):
    release = FIRST
    with opened(release, tmp_path):
        shutil.rmtree("warehouse/results")
        for name in release.specs:
            rubrics("run", f"specs/{name}.yaml", "--offline")
        assert_frozen_figures(release, tmp_path)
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


def test_every_command_has_its_flags_and_their_choices(release):
    found = dict(freezing.flags(main))
    for command, flags in release.surface["flags"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(found[command][flag]), f"{command} {flag}"


def test_every_spec_key_is_there_with_its_values(release):
    assert set(release.surface["spec_keys"]) <= freezing.all_spec_keys()


def test_every_python_name_is_there_with_its_members_and_parameters():
    found = freezing.python_names(api)
    for name, released in SECOND.surface["python"].items():
        assert [each for each in found[name] if each in released] == released, name
