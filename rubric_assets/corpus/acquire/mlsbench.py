"""Importing MLS-Bench: each task's description becomes a paper.

The benchmark scores a solution by running it, so it has no criteria to serve as a rubric.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from rubric_assets.corpus.acquire.staging import as_name, staged
from rubric_assets.corpus.acquire.web import download_verified
from rubric_assets.files import write_atomic

COMMIT = "0f80cfd3d1cfee4871ea4816ebe49fad2f32a4be"
URL = f"https://github.com/Imbernoulli/mls-bench-website/raw/{COMMIT}/public/data"
SHA256 = "465a41e6c135f0208ea3eba7844e8fca870db1032153554c9a01c6186ad92bc9"


def download_mlsbench(folder: Path, url: str, sha256: str) -> Iterator[str]:
    """Yield each task's id once it is there. A task that is there already is left as it is."""
    for task in json.loads(download_verified(f"{url.rstrip('/')}/tasks.json", sha256)):
        if not task["description_md"].strip():
            continue
        name = as_name(f"mlsbench-{task['id']}")
        if not (folder / name).exists():
            with staged(folder / name) as hidden:
                write_atomic(hidden / "paper.md", task["description_md"])
                write_atomic(hidden / "addendum.md", _addendum(task))
                write_atomic(hidden / "config.yaml", yaml.dump({"topic": task["category_label"]}))
        yield name


def _addendum(task: dict[str, Any]) -> str:
    facts = {
        "The solution is an edit of": task["packages"],
        "It may edit": [file["filename"] for file in task["files"] if file["edit_ranges"]],
        "It is evaluated on": task["environments"],
        "The baselines, which are given, are": task["baselines"],
    }
    return "".join(f"- {lead}: {', '.join(names)}.\n" for lead, names in facts.items() if names)
