"""Recording what a release stored and offered, so that every later one can be held to it.

The models are the scripted server and the tests' embedder: no figure here is a result.
"""

import csv
import inspect
import json
import os
import re
import sys
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import click
from click.testing import CliRunner

from rubric_assets.cli import main
from rubric_assets.spec.model import Spec
from tests.support.embedder import WordEmbedder
from tests.support.server import LoopbackServer


@dataclass(frozen=True)
class Release:
    folder: Path
    specs: tuple[str, ...]
    tables: dict[str, str]
    """What a query of these columns gave then, it must give in every release."""
    respond: Callable

    @property
    def surface(self):
        return json.loads((self.folder / "surface.json").read_text())

    def figures(self):
        return {
            table: [
                list(row.values())
                for row in sql(f"SELECT experiment, {names} FROM {table} ORDER BY ALL")
            ]
            for table, names in self.tables.items()
        }

    def unpack(self, folder, base_url):
        """The models have a `revision`, so another address changes no request."""
        with tarfile.open(self.folder / "project.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        for spec in folder.glob("specs/*.yaml"):
            spec.write_text(re.sub(r"http://\S+", base_url, spec.read_text()))

    def freeze(self, work, commands, **more):
        """Does `work` in the new folder that the command line names, and records the outcome."""
        Path(sys.argv[1]).mkdir(parents=True)
        os.chdir(sys.argv[1])
        with (
            mock.patch("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed),
            LoopbackServer(self.respond) as server,
        ):
            work(server.base_url)
            write("figures.json", json.dumps(self.figures()))
            self._pack()
            surface = {
                "flags": dict(flags(main)),
                "spec_keys": sorted(all_spec_keys()),
                "columns": columns(),
                "json_keys": {line: sorted(keys_of(line, server)) for line in commands},
            }
        (self.folder / "surface.json").write_text(json.dumps(surface | more, indent=1) + "\n")

    def _pack(self):
        kept = sorted({*Path().iterdir(), *Path("warehouse").glob("re[s]*/")})
        with tarfile.open(self.folder / "project.tar.xz", "w:xz") as archive:
            for path in kept:
                if path.name not in ("warehouse", "dagster_home"):
                    archive.add(path, filter=anonymous)


def rubrics(*arguments):
    result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def sql(text):
    return rubrics("sql", text)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def review(sheet, edit, *subject):
    rubrics("review", "export", "main", *subject, "--out", sheet)
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    edit(rows)
    with Path(sheet).open("w", newline="") as file:
        out = csv.DictWriter(file, list(rows[0]))
        out.writeheader()
        out.writerows(rows)
    rubrics("review", "import", sheet)


def reword(rows):
    rows[1] |= {"text": "The step size is 0.01 for every optimizer."}
    rows[1]["importance" if "importance" in rows[1] else "weight"] = 5
    del rows[2]


def correct(rows):
    rows[0] |= {"verdict": "fail" if rows[0]["verdict"] == "pass" else "pass", "note": "Scripted."}
    rows[1]["confirmed"] = "yes"


def flags(command, path=()):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from flags(command.get_command(None, name), (*path, name))
        return
    options = (p for p in command.params if isinstance(p, click.Option))
    named = {
        name: list(getattr(option.type, "choices", ()))
        for option in options
        for name in (*option.opts, *option.secondary_opts)
    }
    yield " ".join(path), named


def spec_keys(node, definitions, path=""):
    """Dotted keys, and `key=value` for each value that the schema lists."""
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    values = [node["const"]] if "const" in node else node.get("enum", ())
    yield from (f"{path[1:]}={value}" for value in values)
    for name, part in node.get("properties", {}).items():
        yield f"{path}.{name}"[1:]
        yield from spec_keys(part, definitions, f"{path}.{name}")
    inner = (node.get("items"), node.get("additionalProperties"), *node.get("anyOf", ()))
    for part in (*inner, *node.get("oneOf", ())):
        if isinstance(part, dict):
            yield from spec_keys(part, definitions, path)


def json_keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, f"{path}[]")}
    items = value.items() if isinstance(value, dict) else ()
    return {key for k, item in items for key in (f"{path}.{k}", *json_keys(item, f"{path}.{k}"))}


def columns():
    found = sql(
        "SELECT table_schema || '.' || table_name AS name, list(column_name || ' ' || data_type "
        "ORDER BY ordinal_position) AS columns FROM information_schema.columns "
        "GROUP BY 1 ORDER BY 1"
    )
    return {row["name"]: row["columns"] for row in found}


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def all_spec_keys():
    schema = Spec.model_json_schema()
    return set(spec_keys(schema, schema["$defs"]))


def keys_of(line, server):
    return json_keys(rubrics(*line.replace("URL", server.base_url).split()))


def python_names(module):
    """Each name with its public members, or with its parameters in their order."""
    return {
        name: (
            sorted(n for n in {*vars(value), *inspect.get_annotations(value)} if n[0] != "_")
            if inspect.isclass(value)
            else list(inspect.signature(value).parameters)
        )
        for name in module.__all__
        for value in [getattr(module, name)]
    }
