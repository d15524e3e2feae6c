"""Made the files beside it, with the first release of format 2. They are never made again.

python -m tests.released.second.freeze /srv/study
"""

import json
import re
import shutil
import zlib
from pathlib import Path

import yaml

from rubric_assets import api
from tests.released.first import freeze as first
from tests.released.first.freeze import CODE, LATEX, MARKDOWN, PAPER_FILES, REFERENCE
from tests.released.freezing import Release, correct, python_names, review, reword, rubrics, write
from tests.support import reader
from tests.support.server import schema_of

SPECS = {
    "main": {
        "imports": {"checklist": {"path": "../checklists"}},
        "generate": {"models": ["writer"], "settings": ["direct", "grounded", "extract"]},
        "judge": {"model": "grader"},
        "judges": {"again": {"model": "arbiter", "only": ["reference", "grounded"]}},
        "judge_eval": {"path": "../gradings"},
        "metrics": {"model": "arbiter"},
        "trust": {"candidate": "complete", "variants": 6, "rungs": 0},
    },
    "files": {
        "papers": {"path": "../papers", "only": [LATEX]},
        "categories": {"Method": {"evidence": "code"}, "Findings": {"evidence": "result"}},
        "generate": {"models": ["writer"], "settings": ["grounded", "scaffold"]},
        "judge": {"model": "grader", "code_only": True},
    },
}
FIGURES = first.FIGURES | {
    "judgments": f"{first.FIGURES['judgments']}, finding",
    "coverage": "rubric_id, side, criterion_id, stands_for, noticed, call_ids",
    "judge_scores": "judge_name, rubric_id, candidate, score",
    "trust_figures": "rubric_id, figure, value",
}
MODEL = "--model m --base-url URL"
WITH_JSON = (
    *first.WITH_JSON,
    f"audit {PAPER_FILES} {CODE} {MODEL}",
    f"generate {PAPER_FILES} --setting grounded {MODEL}",
    f"judge {REFERENCE} {CODE} {MODEL}",
    f"compare checklists/{MARKDOWN}.csv {REFERENCE} {MODEL} --matches",
    "diff main main:again",
    "export specs/main.yaml --format csv --out exported",
)


def respond(body):
    """Each answer is a hash of the request: arbitrary, and the same every time."""
    if reader.handles(body):
        return reader.respond(body)
    asked = next(iter((schema_of(body) or {}).get("properties", ())), None)
    question = body["messages"][-1]["content"]
    if asked == "rulings":
        chance = zlib.crc32(json.dumps([body["model"], body["messages"]]).encode())
        numbers = map(int, re.findall(r"^Criterion (\d+) \(", question, re.MULTILINE))
        return json.dumps({asked: [ruling(n, chance >> n % 30) for n in numbers]})
    if asked == "checks":
        upheld = {"reasoning": "Scripted.", "outcome": "upheld", "effect": "minor"}
        numbers = map(int, re.findall(r"claim (\d+)\n", question))
        return json.dumps({asked: [upheld | {"claim": n} for n in numbers]})
    return json.dumps({asked: []}) if asked == "observations" else first.respond(body)


def ruling(number, chance):
    cited = [{"path": "restart.py", "quote": "MOMENTUM = 0.999"}]
    verdict, finding = ("pass", "met") if chance % 2 else ("fail", "differs")
    said = {"verdict": verdict, "finding": finding, "citations": cited}
    return {"criterion": number, "reasoning": "Scripted.", **said}


def work(base_url):
    first.write_inputs(base_url)
    shared = yaml.safe_load(Path("specs/main.yaml").read_text())
    shutil.rmtree("specs")
    for name, sections in SPECS.items():
        spec = {"version": 2, "name": name}
        spec |= {key: shared[key] for key in ("papers", "candidates", "models")}
        write(f"specs/{name}.yaml", yaml.safe_dump(spec | sections, sort_keys=False))
    rubrics("run", "specs/main.yaml")
    grounded = f"{LATEX}/grounded/writer/0"
    review("rubric.csv", reword, grounded)
    review("verdicts.csv", correct, grounded, "--verdicts")
    for name in SPECS:
        rubrics("run", f"specs/{name}.yaml")


RELEASE = Release(Path(__file__).resolve().parent, tuple(SPECS), FIGURES, respond)

if __name__ == "__main__":
    RELEASE.freeze(work, WITH_JSON, python=python_names(api))
