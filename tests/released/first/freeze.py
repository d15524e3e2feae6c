"""Made the files beside it, with the first release (commit a70ae19). They are never made again.

PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/released/first/freeze.py /srv/study
"""

import json
import shutil
import zlib
from pathlib import Path

import yaml

from tests.released.freezing import Release, correct, review, reword, rubrics, write
from tests.support import writer
from tests.support.projects import DEMO
from tests.support.server import schema_of

MARKDOWN, LATEX = "momentum-restart", "optimistic-bandit"
PAPER = r"""\documentclass{article}
\newcommand{\pulls}{10}
\title{Optimistic Starts for Greedy Bandit Agents}
\begin{document}
\maketitle
\begin{abstract}
A greedy agent can stay with a poor arm for ever. We give it optimistic first estimates so that it
explores, and find that it has lower regret than an $\epsilon$-greedy agent.
\end{abstract}
\input{method}
\section{Experimental setup}
We use a Bernoulli bandit with five arms and the agent of Section~\ref{sec:method}. % not ten
We run each agent for 1000 pulls with 200 seeds and measure its \emph{regret} against the best arm.
\section{Results}
The optimistic agent has lower regret than both baselines (Table~\ref{tab:regret}).
\begin{table}
\caption{Mean regret over the seeds.}\label{tab:regret}
\begin{tabular}{lr}
Agent & Regret \\ \hline
Greedy & 175.8 \\
Optimistic & 16.2 \\
\end{tabular}
\end{table}
\end{document}
"""
METHOD = r"""\section{Method}\label{sec:method}
We initialize the estimate of every arm with \pulls{} imagined pulls of reward 1.
The agent pulls the arm with the highest estimate and breaks ties at random.
\begin{equation}
Q \leftarrow Q + \frac{r - Q}{n}
\end{equation}
We implement two baselines whose estimates start at zero, a greedy one and a random one.
"""
CHECKLIST = """criterion,importance
The velocity is reset to zero when it points along the gradient.,5
Gradient descent is implemented as a baseline.,3
Restarted momentum needs fewer steps than both baselines.,2
"""
SPECS = {
    "main": {
        "imports": {"checklist": {"path": "../checklists"}},
        "generate": {
            "models": ["writer"],
            "settings": ["direct", "example", "scaffold", "skill", "extract", "refined"],
            "example": {"paper": MARKDOWN},
        },
        "judge": {"model": "grader", "baselines": ["rating"]},
        "judge_eval": {"path": "../gradings"},
        "trust": {"candidate": "complete", "variants": 10, "rungs": 2},
    },
    "panel": {
        "papers": {"path": "../papers", "only": [MARKDOWN]},
        "generate": {"models": ["writer"], "settings": ["example"], "repeats": 2},
        "judge": {"model": "grader", "panel": ["writer"], "escalate_to": "arbiter"}
        | {"grouped": True, "more_evidence": True, "baselines": ["g-eval"]},
    },
    "files": {
        "papers": {"path": "../papers", "only": [LATEX]},
        "judge": {"model": "grader", "evidence": "files", "code_only": True, "errors": "exclude"},
    },
}
FIGURES = {
    "rubrics": "rubric_id, origin, setting, model, version, parent_id, excluded_reason, call_ids",
    "criteria": "rubric_id, position, criterion_id, text, weight, share, category",
    "judgments": "rubric_id, candidate, criterion_id, verdict, corrected_from, call_ids",
    "citations": "rubric_id, candidate, criterion_id, path, start_line, holds",
    "scores": "rubric_id, candidate, score, judged_share",
    "metrics": "rubric_id, metric, threshold, value",
    "judge_labels": "labels, paper, submission, criterion_id, label, verdict",
    "judge_metrics": "labels, source, judge, category, metric, value",
    "variant_scores": "rubric_id, variant, score",
    "llm_calls": "call_id, stage, input_tokens, output_tokens, cost_usd",
}
PAPER_FILES = f"papers/{MARKDOWN}"
REFERENCE, CODE = f"{PAPER_FILES}/rubric.json", f"candidates/{MARKDOWN}/complete"
WITH_JSON = (
    "plan specs/files.yaml",
    "run specs/files.yaml",
    "report specs/files.yaml --out report.html",
    f"validate {REFERENCE}",
    f"paper {PAPER_FILES}",
    f"generate {PAPER_FILES} --setting extract",
    f"lint checklists/{MARKDOWN}.csv --paper {PAPER_FILES}",
    f"compare checklists/{MARKDOWN}.csv {REFERENCE} --matches",
    f"convert {REFERENCE} converted.csv",
    f"evidence {REFERENCE} {CODE}",
    f"judge {REFERENCE} {CODE}",
    f"score gradings/{MARKDOWN}/0/grading/expected_result.json",
    f"mutate {CODE} --out variants",
    f"add {PAPER_FILES}/paper.md --id added",
    f"review export files {LATEX}/reference --out sheet.csv",
    "review import sheet.csv",
    "init fresh",
)


def respond(body):
    """Each answer is a hash of the request: arbitrary, and the same every time."""
    if writer.handles(body):
        return writer.respond(body)
    chance = zlib.crc32(json.dumps([body["model"], body["messages"]]).encode())
    asked = list((schema_of(body) or {}).get("properties", ()))
    if not asked:
        return str(1 + chance % 5)
    if "rating" in asked:
        return json.dumps({"reasoning": "Scripted.", "rating": 1 + chance % 5})
    if "verdict" in asked:
        return json.dumps(ruling(chance))
    return json.dumps({name: ruling(chance >> n) for n, name in enumerate(asked)})


def ruling(chance):
    if chance % 2:
        cited = {"path": "restart.py", "quote": "MOMENTUM = 0.999"}
        return {"reasoning": "Scripted.", "verdict": "pass", "citations": [cited]}
    doubts = {"doubtful": True, "missing": ["curvature"]} if chance % 3 == 0 else {}
    return {"reasoning": "Scripted.", "verdict": "fail", **doubts}


def graded(node):
    children = [graded(child) for child in node["sub_tasks"]]
    return node | {"sub_tasks": children, "score": len(node["requirements"]) % 2}


def write_inputs(base_url):
    for paper in (MARKDOWN, LATEX):
        shutil.copytree(DEMO / "papers" / paper, f"papers/{paper}")
    Path(f"papers/{LATEX}/paper.md").unlink()
    write(f"papers/{LATEX}/paper.tex", PAPER)
    write(f"papers/{LATEX}/method.tex", METHOD)
    for paper in (MARKDOWN, LATEX):
        for name in ("complete", "no-results", "method-only"):
            shutil.copytree(DEMO / "candidates" / paper / name, f"candidates/{paper}/{name}")
    write(f"checklists/{MARKDOWN}.csv", CHECKLIST)
    tree = graded(json.loads(Path(REFERENCE).read_text()))
    write(f"gradings/{MARKDOWN}/0/grading/expected_result.json", json.dumps(tree))
    shutil.copytree(f"candidates/{MARKDOWN}/no-results", f"gradings/{MARKDOWN}/0/submission")
    served = {"base_url": base_url, "revision": "frozen", "price": {"input": 1, "output": 2}}
    for name, sections in SPECS.items():
        spec = {
            "version": 1,
            "name": name,
            "papers": {"path": "../papers"},
            "candidates": {"path": "../candidates"},
            "models": {m: {"model": m, **served} for m in ("writer", "grader", "arbiter")},
        }
        write(f"specs/{name}.yaml", yaml.safe_dump(spec | sections, sort_keys=False))


def work(base_url):
    write_inputs(base_url)
    rubrics("run", "specs/main.yaml")
    direct = f"{LATEX}/direct/writer/0"
    review("rubric.csv", reword, direct)
    review("verdicts.csv", correct, direct, "--verdicts")
    review("reference.csv", correct, f"{MARKDOWN}/reference", "--candidate", "no-results")
    for name in SPECS:
        rubrics("run", f"specs/{name}.yaml")


RELEASE = Release(Path(__file__).resolve().parent, tuple(SPECS), FIGURES, respond)

if __name__ == "__main__":
    RELEASE.freeze(work, WITH_JSON)
