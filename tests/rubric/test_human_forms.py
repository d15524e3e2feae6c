"""Rubrics as people make them. The first criterion is worth nine tenths throughout."""

import csv
import json

import pytest

from rubric_assets.errors import InputError
from rubric_assets.rubric.model import Criterion, Note, Rubric
from rubric_assets.rubric.reading import read_graded, read_rubric
from rubric_assets.rubric.scoring import shares
from rubric_assets.rubric.writing import write_rubric

A, B = "Adam is used", "The loss is plotted"
SHEETS = [
    f"Criterion,Points\n{A},9\nMethod total,9\n{B},1\nResults total,1",
    f"Id,Criterion,Points\n1,{A},9\nS,Subtotal,9\n2,{B},1\nT,Total,10",
    f"Criterion,Points (max),Points (awarded)\n{A},9,0\n{B},1,1",
    f"Criterion,Description,Points\nC1,{A},9\nC2,{B},1",
    f"Criterion,Points\n{A},9\nSubtotal,9\n{B},1\nPlots sub-total,1\nTotal possible,10",
    f"Criterion,Points\n{A},9\n{B},1\nTotal for the method,10",
    f"Section,Criterion,Points\nM,{A},9\nSubtotal,,9\nR,{B},1\n,TOTAL POINTS:,10",
    f"Criterion,Max points,Score\n{A},9,3\n{B},1,1\nTotal,10,4",
    f"Criterion,Points,Out of\n{A},1,9\n{B},1,1",
    f"Criterion,Marks\n{A},9 marks\n{B},1 mark",
    f"Criterion;Weight\nOptimiser;\n{A};90%\nFigures;\n{B};10 %",
    f"Criterion,Importance\nMethod,\n{A},90%\n{B},10%",
    f"Category,Criterion,Weight\nMethod,,\n,{A},0.9\nResults,,\n,{B},0.1",
    f"Id,Criterion,Points\n1,Optimiser,9\n1.1,{A},9\n2,Figures,1\n2.1,{B},1",
    f"Criterion,Points\nMETHOD,9\n{A},9\nRESULTS,1\n{B},1",
    f"Criterion,Total points,Score\n{A},9,4\n{B},1,1",
    f"Criterion,Points,Maximum possible points\n{A},4,9\n{B},1,1",
    f"Criterion,maxPoints,Marks obtained\n{A},9,4\n{B},1,1",
    f"Criterion,Points\n{A},9\n{B},1\nFinal grade,10\nPass mark,6",
    f"Criterion,Full description,Points\nC1,{A},9\nC2,{B},1",
    f"Criterion,Explanation,Points\nC1,{A},9\nC2,{B},1",
    f"Criterion\n{A} (9 points)\n{B} (1 point)",
]
MARKS = [": %d points", " — %d points", " - %d pts", " (%d marks)", " (%d0%%)", ", weight %d"]
LISTS = [
    *(f"- {A}{mark % 9}\n- {B}{mark % 1}" for mark in MARKS),
    f"1. 9 points: {A}\n2. 1 point: {B}\n3. Total: 10 points",
    f"# Rubric\n## Method (weight: 9)\n- {A}\n## Results (weight: 1)\n- {B}",
    f"# Rubric (10 points)\n## Method: 9 points\n- {A}\n## Results: 1 point\n- {B}",
    f"## Method (90%)\n- {A} (2 points)\n## Results (10%)\n- {B} (5 points)",
    f"**Method (9 points)**\n- {A}\n\n**Results (1 point)**\n- {B}",
    f"## Method\n**Weight:** 9\n\n- {A}\n## Results\nWeight: 1\n\n- {B}",
    f"## Method (90% of the grade)\n- {A}\n## Results (10% of the grade)\n- {B}",
    f"## Method (9 points total)\n- {A}\n## Results (1 point total)\n- {B}",
    f"- (90%) {A}\n- (10%) {B}",
    f"- {A} (0-9 points)\n- {B} (0-1 points)",
    f"## {A} (9 points)\n## {B} (1 point)",
    f"| Criterion | Description | Weight |\n|-|-|-|\n| C1 | {A} | 90% |\n| C2 | {B} | 10% |",
]


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("r.csv", text) for text in SHEETS),
        *(("r.md", text) for text in LISTS),
        ("r.txt", f"{A} (9 points)\n{B} (1 point)"),
    ],
)
def test_ordinary_forms(saved, name, text):
    rubric = read_rubric(saved(name, text))
    assert [c.text for c in rubric.criteria] == [A, B]
    assert list(shares(rubric).values()) == [0.9, 0.1]


def test_a_name_is_judged_with_its_description(saved):
    text = f"Criterion,Description,Importance\nOptimizer,{A},4\nTotal variation,It is added,4"
    texts = [c.text for c in read_rubric(saved("r.csv", text)).criteria]
    assert texts == [f"Optimizer: {A}", "Total variation: It is added"]


def test_criteria_that_resemble_totals_and_headings_stay(saved):
    text = "Criterion,Points\nMethod,5\nTotal variation,5\nResults,3\nAnalysis,2\nTotal loss,1"
    assert len(read_rubric(saved("r.csv", text + "\nSum (not mean) is used,1")).criteria) == 6


def test_headings_that_only_state_sums_leave_a_checklist(saved):
    text = f"## Method (9 points)\n- {A} (9 points)\n## Results (1 point)\n- {B} (1 point)"
    assert read_rubric(saved("r.md", text)).scale == "points"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("r.csv", f"Criterion,Description,Weight\nC1,{A},9\nC2,,1", "C2: its text is missing"),
        ("r.csv", f"Criterion,Weight\n{A},\n{B},1", "row 2.*missing"),
        ("r.csv", f"Criterion,Weight\n{A},90%\n{B},0.1", "row 2 is weighted in percent"),
        ("r.csv", f"Criterion,Check,Weight\nC1,{A},9\nC2,{B},1", "only labels.*check"),
        ("r.md", f"- {A} for 9 points\n- {B} for 1 point", "line 1: '9 points' looks like"),
        ("r.md", f"## Method (weight: 9)\n- {A}\n## Results\n- {B}", "line 4.*missing"),
    ],
)
def test_what_is_ambiguous_is_refused(saved, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_rubric(saved(name, text))


def test_numbers_that_end_every_item_get_a_warning(saved, caplog):
    read_rubric(saved("r.md", f"- {A}: 9\n- {B}: 1"))
    assert "line 1: its last number looks like a weight" in caplog.text


def test_one_number_like_a_weight_gets_a_warning(saved, caplog):
    assert len(read_rubric(saved("r.md", f"- {A} on 50 points\n- {B}")).criteria) == 2
    assert "line 1: '50 points' looks like a weight" in caplog.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Criterion,Max points,Score\na,9,9\nb,1,0", 0.9),
        ("Criterion,Max points,Score\na,9,6\nb,1,1", 0.7),
        ("Criterion,Points,Score\na,30,10/10\nb,70,5/10", 0.65),
        ("Criterion,Weight,Score\na,30,4 out of 4\nb,70,1 / 2", 0.65),
        ("Criterion,Points,Score\na,1,.5/1\nb,1,1/1", 0.75),
        ("Criterion,Weight,Score (out of 10)\na,30,10\nb,70,5", 0.65),
        ("Criterion,Weight,Points earned (max. 10)\na,30,10\nb,70,5", 0.65),
        ("Criterion,Weight,Score (0-4)\na,30,1\nb,70,1", 0.25),
        ("Criterion,Weight,Score (0/1/2)\na,30,2\nb,70,1", 0.65),
        ("Criterion,Weight,Score (0-1)\na,30,1\nb,70,0", 0.3),
        ("Criterion,Weight,Score (1 to 10)\na,5,4\nb,5,4", 0.4),
        ("Criterion,Weight (%),Score (%)\na,50,45\nb,50,45", 0.45),
        ("Criterion,Weight,Max,Score (0-10)\na,1,10,10\nb,1,4,2", 0.75),
        ("Criterion,Max points,Score (0-10)\na,10,10\nb,10,5", 0.75),
        ("Criterion,Max points,Score (/100)\na,33.3,33.3\nb,66.6,66.6", 1),
        *(
            (f"Criterion,Points,Score ({remark})\na,9,6\nb,1,1", 0.7)
            for remark in ("2025/26", "3/15/2026", "20% of grade", "weeks 1-12")
        ),
        ("Criterion,Points,Score (out of 100)\na,30,30\nb,70,35\nTotal,100,65", 0.65),
        ("Criterion,Points,Score\na,9,9/9\nb,1,0", 0.9),
        ("Criterion,Weight,Max,Score\na,80%,4,2\nb,20%,4,4", 0.6),
        (
            'criterion,criterion_weight,judge_rating\na,Critical,"Yes, it is"\nb,Additional,Unsure',
            0.8,
        ),
        ("rubric_title,weight,verdict\na,4,Partially Satisfied\nb,1,Satisfied", 0.6),
    ],
)
def test_scores(rubrics, saved, text, expected):
    assert json.loads(rubrics("score", saved("r.csv", text), "--json").stdout)["score"] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Criterion,Points,Score (out of 10)\na,30,10\nb,70,5",
            "out of 10, or out of the row's 30",
        ),
        ("Criterion,Points,Score (%)\na,30,20\nb,70,50", "out of 100, or out of the row's 30"),
        ("Criterion,Weight,Score (out of 10)\na,5,4\nb,5,4", "out of 10, or out of the row's 5"),
        ("Criterion,Weight,Score (%)\na,3,1\nb,1,0", "1 may mean 100%"),
    ],
)
def test_a_mark_that_could_be_out_of_two_numbers_is_not_scored(rubrics, saved, text, cause):
    assert cause in " ".join(rubrics("score", file := saved("r.csv", text)).stderr.split())
    assert len(read_rubric(file).criteria) == 2


def test_partial_credit_never_passes_as_a_fail(saved):
    with pytest.raises(InputError, match="c1 has partial credit"):
        read_graded(saved("r.csv", "Criterion,Max points,Score\na,9,6"))


def test_validate_shows_how_it_read(rubrics, saved):
    text = f"Marking\nCriterion,Description,Max points,Score,Owner\nC1,{A},9,9,me\nSubtotal,,9,9,"
    (found,) = json.loads(rubrics("validate", path := saved("r.csv", text), "--json").stdout)
    assert found["columns"] == {
        "text": ["criterion", "description"],
        "weight": ["max_points"],
        "id": ["criterion"],
        "verdict": ["score"],
    }
    assert found["unused_columns"] == ["owner"]
    assert [row["place"] for row in found["left_out"]] == ["row 1", "row 4"]
    assert "left out row 4 (a total): Subtotal" in rubrics("validate", path).stdout


@pytest.mark.parametrize("target", ["o.md", "o.csv", "o.yaml", "o.json --format paperbench"])
def test_reasoning_and_citations_come_along(rubrics, saved, tmp_path, target):
    cited = {"path": "a.py", "start_line": 3, "end_line": 4, "quote": "Adam(lr)", "holds": True}
    judged = {"text": A, "weight": 3, "verdict": "pass", "reasoning": "It is\n- so (9 points)"}
    document = {"scale": "importance", "judgments": [judged | {"citations": [cited]}]}
    rubrics("convert", saved("j.json", json.dumps(document)), *target.split())
    rubrics("convert", target.split()[0], "back.csv")
    with (tmp_path / "back.csv").open(encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[-1]
    assert (row["text"], row["verdict"]) == (A, "pass")
    assert row["reasoning"].startswith(judged["reasoning"])
    assert "a.py:3-4: Adam(lr)" in row.get("citations", row["reasoning"])


@pytest.mark.parametrize("suffix", ["json", "yaml", "csv", "xlsx", "md"])
def test_quotes_and_notes_survive(tmp_path, suffix):
    criteria = (Criterion("a", A, 5, quote="We use <Adam>\nhere", place=""), Criterion("b", B, 1))
    notes = (Note("contradiction", "Two rates (2 points)", "0.1", "Setup", "0.2", "Appendix"),)
    write_rubric(rubric := Rubric(criteria, notes=notes), tmp_path / f"r.{suffix}")
    assert read_rubric(tmp_path / f"r.{suffix}") == rubric


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.md", f"- Optimiser (9 points): {A}\n- Plots (1 point): {B}"),
        ("r.yaml", f"- 'Optimiser: {A} (9 points)'\n- 'Plots: {B} (1 point)'"),
        ("r.csv", f"Criterion,Description\nOptimiser (90%),{A}\nPlots (10%),{B}"),
        ("r.csv", f"Criterion,What we look for,Points\nOptimiser,{A},9\nPlots,{B},1"),
    ],
)
def test_a_title_keeps_its_description_and_its_weight(saved, name, text):
    rubric = read_rubric(saved(name, text))
    assert [c.text for c in rubric.criteria] == [f"Optimiser: {A}", f"Plots: {B}"]
    assert list(shares(rubric).values()) == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("r.csv", f"Criterion,Value,Score\n{A},9,4\n{B},1,1", "value looks like a weight"),
        ("r.csv", f"Criterion,Score (out of 10)\n{A},5\n{B},1", "score is out of 10, but"),
        ("r.csv", f"Section weight,Criterion,Points\n90%,{A},1\n10%,{B},1", "section_weight"),
        ("r.csv", f"Part,Criterion,Points\nA (90%),{A},1\nB (10%),{B},1", "part seems to state"),
        ("r.csv", f"Criterion,Points\nA (90%),\n{A},1\nB (10%),\n{B},1", "percentage is not used"),
        ("r.md", f"# A\nIt is worth 9 points.\n- {A}\n# B\nOne.\n- {B}", "below line 1"),
        ("r.md", "- 90% accuracy is reached\n- 10% dropout is used", "its percentage looks"),
        ("r.json", '["It makes 3 points", "It gives 2 points on cost"]', "looks like a weight"),
        ("r.csv", f"Criterion,Notes,Points\nAdam,{A},9\nLoss,{B},1", "notes says more"),
        ("r.md", f"- {A} (9 Punkte)\n- {B} (1 Punkt)", "looks like a weight"),
        ("r.md", f"- {A} /9\n- {B} /1", "looks like a weight"),
    ],
)
def test_what_may_be_a_weight_or_a_description_is_named(saved, caplog, name, text, warning):
    read_rubric(saved(name, text))
    assert warning in caplog.text
