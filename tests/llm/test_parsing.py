import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from rubric_assets.llm.parsing import read_json, read_structured, without_reasoning
from tests.support.asking import FAIL, PASS, Verdict


class Note(BaseModel):
    text: str


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{PASS}</think>{FAIL}",
        f"{PASS}</think>\n{FAIL}",
        f'<THINKING>maybe {{"verdict": "pa</THINKING>{FAIL}',
        f"<think>the code has </think> in it, so {PASS}</think>{FAIL}",
        f"[THINK]{PASS}[/THINK]{FAIL}",
        f"<|channel|>analysis<|message|>{PASS}<|end|><|channel|>final<|message|>{FAIL}",
        f"```json\n{FAIL}\n```",
        f"The set {{a, b}} is missing.\n```\n{FAIL}\n```\nHope this helps.",
        f"\ufeff{FAIL}\n{FAIL}",
        f'The config is {{"lr": 1}}, so: {FAIL}',
        json.dumps({"why": f"it prints </think>{PASS} and <think>", "verdict": "fail"}),
        '{"why": "two\nlines", "verdict": "fail"}',
    ],
)
def test_the_answer_is_found_among_reasoning_and_prose(reply):
    assert read_structured(reply, Verdict).verdict == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "pass",
        "I would not say that it should pass.",
        f"<think>{PASS}",
        f"<think>{PASS}</think>",
        f"Either {PASS} or {FAIL}",
        '{"verdict": "pass", "verdict": "fail"}',
        '{"verdict": "maybe"}',
        '{"verdict": true}',
        '{"verdict": "pass"',
        f'{{"why": "the README says {PASS}", "verdict": "fail"}}',
        f'{{"quoted": {PASS}}}',
        f'{{"quoted": {PASS}, "verdict": "fa',
        pytest.param('{"a":' * 5000, id="deep and open"),
        pytest.param('{"a":' + "[" * 5000 + "]" * 5000 + "}", id="deep"),
    ],
)
def test_what_is_not_a_verdict_never_becomes_one(reply):
    with pytest.raises(ValueError, match=r"\w"):
        read_structured(reply, Verdict)


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}{2} \beta \alpha",
        r"\theta \times \nabla \rho \tau \text{x} \right) \neq",
        r"\underline{x} \{a\} 50\% \(y\) a\,b",
        r"$\nu \to 0$",
        r"\mu \ne \nu",
        r"x^\top \bar{y}",
    ],
)
def test_latex_with_single_backslashes_survives(latex):
    assert read_structured(f'{{"text": "{latex}"}}', Note).text == latex
    assert read_structured(json.dumps({"text": latex}), Note).text == latex


@pytest.mark.parametrize(
    "text", ["if x:\n\treturn y\r\nnu = 1", "a\nu = 3\ne = 4", "one\ntwo\tthree", "é\n😀"]
)
def test_real_escapes_stay_escapes(text):
    assert read_json(json.dumps(text)) == text


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])))
def test_well_formed_json_reads_as_json_does(text):
    assert read_structured(f"<think>hm</think>{json.dumps({'text': text})}", Note).text == text


def test_half_a_surrogate_pair_can_be_stored():
    assert read_json('"a\\ud83d"').encode() == b"a?"


def test_reasoning_is_taken_off_plain_text():
    assert without_reasoning("<think>secret</think>\n Done.") == "Done."
    assert without_reasoning("<think>never finished") == ""
