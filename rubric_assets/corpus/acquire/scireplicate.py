"""Importing SciReplicate-Bench: each task becomes a paper with a checklist.

A task is one function to write from an excerpt of a paper. The benchmark's authors divided their
reference code into commented steps; each step's comment becomes one criterion.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from typing import Any

from rubric_assets.corpus.acquire.staging import staged
from rubric_assets.corpus.acquire.web import download_verified
from rubric_assets.files import write_atomic
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.writing import write_rubric

COMMIT = "f7b3457da7f91fbd32838fc13306ddc7a31be939"
URL = f"https://github.com/xyzCS/SciReplicate-Bench/raw/{COMMIT}"
SHA256 = "0930629a9190f2dbc5d57c7a1774352500ec5c4b11c19608df80941cb57c826e"

_STEP = re.compile(
    r"^[ \t]*# *Snippet \d+:(.*(?:\n[ \t]*#(?! *(?:-{5}|\[Begin)).*)*)", re.MULTILINE
)


def download_scireplicate(folder: Path, url: str, sha256: str) -> Iterator[str]:
    """Yield each task's id once it is there. A task that is there already is left as it is."""
    for paper in json.loads(download_verified(f"{url.rstrip('/')}/Data.json", sha256)):
        for task in paper["task_details"]:
            name = f"scireplicate-{paper['paper_id']:02}-{task['task_id']}"
            if not (folder / name).exists():
                with staged(folder / name) as hidden:
                    write_atomic(hidden / "paper.md", _paper(paper["paper_details"], task))
                    write_atomic(hidden / "addendum.md", _addendum(task))
                    write_rubric(_rubric(task), hidden / "rubric.json")
            yield name


def _paper(details: dict[str, str], task: dict[str, Any]) -> str:
    parts = [
        f"# {details['title']} ({task['namespace']})",
        f"An excerpt of {details['url']}",
        "## Task",
        f"Implement `{task['namespace']}` in `{task['completion_path']}`.",
        task["Arguments"]["string"].strip(),
        task["Return"]["Return_String"].strip(),
        "## Method",
        dedent(task["latex_code"]).strip(),
    ]
    return "\n\n".join(parts) + "\n"


def _addendum(task: dict[str, Any]) -> str:
    return dedent(task["Missing_Mismatched_details"]["string"]).strip() + "\n"


def _rubric(task: dict[str, Any]) -> Rubric:
    comments = _STEP.findall(task["ReferenceCode_With_Comments"])
    steps = [" ".join(re.sub(r"\n[ \t]*#", " ", comment).split()) for comment in comments]
    criteria = (
        Criterion(str(number), f"In `{task['namespace']}`: {step}", 1, "Code Development")
        for number, step in enumerate(steps, 1)
    )
    return Rubric(tuple(criteria), scale="weights")
