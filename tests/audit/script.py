"""A small audit whose replies are scripted: never show it as a result."""

import json
import re
import subprocess

from tests.support.server import schema_of

MARKUP = "<img src=x onerror=alert(1)> [link](https://example.org) ``` @someone"
PAPER = """# Damped Steps

## 2. Method

The rate is 0.15 in all runs. Gradients are never clipped. We average the last ten iterates.
Weights start at zero. A ridge baseline is fitted too.

## 3. Results

Damping halves the error of the plain method. All runs use a rate of 0.2.
"""
CODE = f"""# {MARKUP}
RATE = 0.5
weights = [0.0] * 3


def step(gradient):
    gradient = gradient / norm(gradient)
    return RATE * gradient


def answer(iterates):
    return mean(iterates[-10:])
"""
# The criterion, the paper's words, the first finding, and the line that it cites.
CRITERIA = [
    ("The rate is 0.15.", "The rate is 0.15 in all runs", "differs", "RATE = 0.5"),
    ("Nothing is clipped.", "Gradients are never clipped", "differs", "/ norm(gradient)"),
    ("Ten iterates are averaged.", "We average the last ten iterates", "absent", None),
    ("Weights start at zero.", "Weights start at zero", "met", "weights = [0.0] * 3"),
    ("Ridge is implemented.", "A ridge baseline is fitted too", "absent", None),
    ("The error halves.", "Damping halves the error", "not_shown", None),
]
CHECKS = {
    "The rate is 0.15.": {"outcome": "upheld", "summary": "The rate is 0.5, not 0.15."},
    "Nothing is clipped.": {"outcome": "unsure"},
    "Ten iterates": {"outcome": "withdrawn", "quote": "mean(iterates[-10:])"},
    "Ridge is": {"outcome": "upheld", "summary": "There is no ridge.", "effect": "minor"},
    "Gradients are normalised": {"outcome": "upheld", "summary": MARKUP, "effect": "major"},
    "It uses dropout": {"outcome": "withdrawn"},
    "The step is large": {"outcome": "upheld", "same_as": 1},
}


def cite(quote):
    return [{"path": "train.py", "quote": quote}] if quote else []


def asked_for(body):
    return next(iter(schema_of(body)["properties"]))


def scripted(body):
    reply = {"stock": _draft, "rulings": _rulings, "observations": _seen, "checks": _checks}
    return json.dumps(reply[asked_for(body)](body["messages"][-1]["content"]))


def _draft(_):
    criteria = [
        {"part": "p", "text": text, "quote": quote, "importance": 3}
        | {"category": "Result Analysis" if finding == "not_shown" else "Code Development"}
        for text, quote, finding, _ in CRITERIA
    ]
    part = {"id": "p", "kind": "component", "name": "All", "importance": 5}
    clash = {"text": "Two rates.", "quote": "The rate is 0.15", "other_quote": "a rate of 0.2"}
    stock = [part, part | {"id": "q", "name": "Proofs", "set_aside": "Nothing to build."}]
    return {"stock": stock, "criteria": criteria, "contradictions": [clash], "results_percent": 35}


def _rulings(question):
    asked = sorted((c for c in CRITERIA if c[0] in question), key=lambda c: question.rindex(c[0]))
    rulings = [
        {"criterion": number, "reasoning": f"So I read it. {MARKUP}", "citations": cite(line)}
        | {"verdict": "pass" if finding == "met" else "fail", "finding": finding}
        for number, (_, _, finding, line) in enumerate(asked, start=1)
    ]
    return {"rulings": rulings}


def _seen(_):
    seen = {
        "Gradients are normalised.": "/ norm(gradient)",
        "It uses dropout.": "dropout(0.1)",
        "The step is large.": "RATE * gradient",
    }
    return {
        "observations": [
            {"reasoning": "It matters.", "kind": "unmentioned", "text": text, "citations": cite(at)}
            for text, at in seen.items()
        ]
    }


def _checks(question):
    checks = []
    for number, claim in re.findall(r"claim (\d+)\n\w+: (.*)", question):
        said = next(check for opening, check in CHECKS.items() if claim.startswith(opening))
        usual = {"claim": int(number), "reasoning": "Looked again.", "effect": "moderate"}
        checks.append(usual | said | {"citations": cite(said.get("quote"))})
    return {"checks": checks}


def git(folder, *arguments):
    author = ("-c", "user.name=a", "-c", "user.email=a@example.org")
    done = subprocess.run(
        ["git", "-C", folder, *author, *arguments], check=True, capture_output=True
    )
    return done.stdout.decode().strip()
