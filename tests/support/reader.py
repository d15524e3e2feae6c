"""A scripted reader of two rubrics, for which only the very same words notice a breach."""

import json
import re

from tests.support.server import schema_of


def handles(body):
    return "readings" in (schema_of(body) or {}).get("properties", ())


def respond(body):
    lines = re.findall(r"^ *([RD])(\d+)[^:]*: (.*)", body["messages"][1]["content"], re.MULTILINE)
    shown = {text: int(number) for letter, number, text in lines if letter == "R"}
    readings = [
        {
            "demand": int(number),
            "reasoning": "Scripted.",
            "criteria": [shown[text]] if text in shown else [],
            "noticed": text in shown,
        }
        for letter, number, text in lines
        if letter == "D"
    ]
    return json.dumps({"readings": readings})
