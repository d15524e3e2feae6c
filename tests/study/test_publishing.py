"""An analyst's connection never blocks a run, and their tables are never lost."""

import json
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from rubric_assets.files import code_digest
from rubric_assets.llm.ledger import ledger_tables
from rubric_assets.project import Project
from rubric_assets.warehouse.publish import publish
from rubric_assets.warehouse.querying import query
from rubric_assets.warehouse.store import Address, Manifest, ResultStore
from rubric_assets.warehouse.tables.inputs import SectionRow

ANALYST = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
connection.execute(sys.argv[2])
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def release(project, heading, paper="p"):
    store, said = ResultStore(project, "e"), []
    row = SectionRow(paper=paper, position=0, heading=heading, text="")
    facts = {"key": "k", "inputs": {}, "spec_hash": ""}
    cell = store.save(Address(asset="a", paper=paper), heading, [row], facts)
    store.save_manifest(
        Manifest(spec_path="", code=code_digest(), cells=[cell], failures=[], checks=[])
    )
    publish(project, ledger_tables, said.append)
    return said


def headings(project, table="sections"):
    return [row["heading"] for row in query(project.database, f"FROM {table} ORDER BY heading")]


@contextmanager
def analyst(project, statement):
    command = [sys.executable, "-c", ANALYST, project.database, statement]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def test_an_open_connection_does_not_block_publishing(project):
    release(project, "a")
    with analyst(project, "FROM sections"):
        held = project.database.resolve()
        for heading in "bcd":
            release(project, heading)
        assert headings(project) == ["d"]
        assert held.exists()
    release(project, "e")
    assert headings(project, "history.sections") == list("abcd")
    assert len(list(project.snapshots.glob("*.duckdb"))) == 2


@pytest.mark.parametrize("killed", [False, True])
def test_an_analysts_table_is_kept_and_announced(project, killed):
    release(project, "a")
    with analyst(project, "CREATE TABLE notes AS SELECT 42 AS n") as process:
        if killed:
            process.kill()
    theirs = project.database.resolve()
    (said,) = release(project, "b")
    for heading in "cde":
        release(project, heading)
    assert str(theirs) in said
    assert headings(project) == ["e"]
    assert query(theirs, "FROM notes") == [{"n": 42}]


def test_a_query_works_while_an_analyst_holds_the_file(project):
    release(project, "a")
    with analyst(project, "FROM sections"):
        assert headings(project) == ["a"]


def test_a_plain_file_in_the_links_place_is_kept(project):
    project.warehouse.mkdir()
    with duckdb.connect(project.database) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 42 AS n")
    release(project, "a")
    assert headings(project) == ["a"]
    assert query(next(project.snapshots.glob("kept-*")), "FROM notes") == [{"n": 42}]


@pytest.mark.parametrize("paper", ["a[1]*", "it's", "k=v", "论文 1"])
def test_any_name_of_a_paper_is_stored(project, paper):
    release(project, "a", paper)
    assert query(project.database, "SELECT paper FROM sections") == [{"paper": paper}]


def test_old_clients_can_open_the_database(project):
    release(project, "a")
    (row,) = query(project.database, "SELECT tags FROM duckdb_databases() WHERE path IS NOT NULL")
    assert row["tags"]["storage_version"].startswith("v1.0.0")


def test_sql_prints_rows_as_json(project, rubrics):
    assert "rubrics run" in rubrics("sql", "FROM papers").stderr
    release(project, "a")
    result = rubrics(
        "sql", "SELECT heading, heading, 1.5 AS d, 'nan'::DOUBLE AS n FROM sections", "--json"
    )
    assert json.loads(result.stdout) == [{"heading": "a", "heading_": "a", "d": 1.5, "n": None}]
    refused = rubrics("sql", "DROP TABLE sections")
    assert (refused.exit_code, headings(project)) == (1, ["a"])
