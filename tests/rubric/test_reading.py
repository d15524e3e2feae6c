import json
import re

import pytest
from openpyxl import Workbook

from rubric_assets.errors import InputError
from rubric_assets.rubric.reading import read_graded, read_rubric
from rubric_assets.rubric.scoring import score, shares


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def items(path):
    return [(c.text, c.weight) for c in read_rubric(path).criteria]


def task(id_, weight, *children, **more):
    return {"id": id_, "requirements": "same", "weight": weight, "sub_tasks": children, **more}


TYPED = [
    ("r.json", [{"text": "Café, 1", "importance": 5}, {"text": "B", "importance": 2.0}]),
    (
        "r.JSON",
        '\ufeff{"Criteria": [{"Text": "Café, 1", "Importance": "5"},\r\n'
        '{"text": "B", "importance": 2}]}',
    ),
    (
        "r.json",
        [
            {"criteria": "Café, 1", "score": 5, "type": "Plan Writing"},
            {"criteria": "B", "score": 2},
        ],
    ),
    (
        "r.json",
        [
            {
                "name": "Method",
                "criteria": [{"text": "Café, 1", "importance": 5}, {"text": "B", "importance": 2}],
            }
        ],
    ),
    ("r.jsonl", '{"text": "Café, 1", "importance": 5}\n\n{"text": "B", "importance": 2}\n'),
    ("r.yml", "criteria:\n- criterion: Café, 1\n  importance: 5\n- {text: B, importance: 2}"),
    ("r.csv", 'criterion,importance\n"Café, 1",5\nB,2\n'),
    (
        "r.csv",
        "Rubric\r\n\r\n;IMPORTANCE (1-5);Text\r\n;5,0;Café, 1\r\n;;\r\n;2; B \r\nTotal;7;".encode(
            "cp1252"
        ),
    ),
    ("r.csv", "sep=;\ncriterion;importance\nCafé, 1;5\ncriterion;importance\nB;2"),
    ("r.txt", "criterion\timportance\r\nCafé, 1\t5\r\nB\t2\r\n".encode("utf-16")),
    (
        "r.md",
        "# Title\n\nIntro.\n\n- [ ] Café, 1 (importance: 5)\n\n## More\n* [x] B (Importance 2)",
    ),
    ("r.md", "-\xa0Café,\xa01 (importance: 5)\n-B (importance: 2)"),
    ("r.md", "1. [5] Café, 1\n2. [2] B"),
    ("r.md", "- Café, 1 (5)\n- B (2)"),
    ("r.md", "- **(importance: 5/5)** Café, 1\n- B — importance: 2"),
    ("r.md", "- Group\n  - Café, 1\n    - Importance: 5\n  - B [Code Execution, importance=2]"),
    ("r.md", "| # | Criterion | **Importance** |\n|-|-|-|\n| 1 | Café, 1 | 5 |\n| 2 | B | 2 |"),
]


@pytest.mark.parametrize(("name", "content"), TYPED)
def test_a_checklist_reads_the_same_however_it_was_saved(saved, name, content):
    path = saved(name, content)
    assert items(path) == [("Café, 1", 5), ("B", 2)]
    assert read_rubric(path).scale == "importance"


@pytest.mark.parametrize("value", ["0", "6", "3.5", '"high"', "NaN", "null", "true", "[3]", None])
@pytest.mark.parametrize("name", ["r.json", "r.yaml", "r.csv", "r.md"])
def test_a_bad_importance_is_refused_by_name(saved, name, value):
    if name == "r.csv":
        content = f"text,importance\nFine,3\nThe bad one,{value or ''}"
    elif name == "r.md":
        content = "- Fine (importance: 3)\n- The bad one" + (
            f" (importance: {value})" if value else ""
        )
    else:
        field = f', "importance": {value}' if value else ""
        content = f'[{{"text": "Fine", "importance": 3}}, {{"text": "The bad one"{field}}}]'
    with pytest.raises(InputError, match=rf"{name}: \w+ \d.*The bad one.*whole number from 1 to 5"):
        read_rubric(saved(name, content))


REFUSED = [
    ("r.json", "", "empty"),
    ("r.json", {"criteria": []}, "no criteria"),
    ("r.json", {"title": "x"}, "no criteria found"),
    ("r.json", '[{"text": "a",}]', "line 1, column"),
    ("r.json", [{"text": " ", "importance": 1}], "text is missing"),
    ("r.json", [{"text": "a"}], "it is missing"),
    ("r.json", [{"text": "a", "importance": 1, "weight": 2}], "importance and weight differ"),
    ("r.json", {"rubrics": [{"criterion": "a", "points": -3}]}, "no score can be computed"),
    ("r.json", task("r", 1, task("a", 0), task("b", 0)), "no score can be computed"),
    ("r.json", task("r", 1, task("a", -1), task("b", 2)), "from 0 up"),
    ("r.json", [{"criterion_description": "a", "criterion_weight": "Huge"}], "Critical, Major"),
    ("r.json", {"version": 2, "scale": "tree", "criteria": []}, "upgrade"),
    ("r.json", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ("r.json", "[" * 100_000, "nested deeper"),
    ("r.yaml", "- " * 5000, "nested deeper"),
    ("r.yaml", "&a [{text: a, weight: 1, children: *a}]", "nested deeper"),
    ("r.yaml", "- a\n" * 20_001, "limit of 20,000"),
    ("r.txt", "a\n" * 200_001, "limit of 200,000"),
    ("r.yaml", "a: [b", "not valid YAML"),
    ("r.md", "".join("  " * n + "- a (weight: 1)\n" for n in range(120)), "nested deeper"),
    ("r.md", "# A paper\n\n" + "Prose. " * 50 + "\n\n- an aside", "no checklist"),
    ("r.md", "[x] a (importance: 1)\n\n- [ ] b (importance: 2)", "not in a list"),
    ("r.csv", "a,3\nb,4", "no header"),
    ("r.csv", "text,importanse\na,3", "it is missing"),
    ("r.csv", "text,weight,weight\na,3,4", "two columns"),
    ("r.csv", "text,weight\nUses 2,3,4", "more cells"),
    ("r.csv", 'weight,text\n1,"a\n2,b\n3,c', "line 2: a quote"),
    ("r.csv", "text;weight\na;1,234", "1,234"),
    ("r.csv", "id,parent,text,weight\na,b,x,1\nb,a,y,1", "circle"),
    ("r.csv", "id,parent,text,weight\na,z,x,1", "parent 'z'"),
    ("r.xlsx", "text,importance", "not a readable xlsx"),
    ("r.xls", "x", "must end in"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[case[2] for case in REFUSED])
def test_an_unusable_file_is_refused_with_the_cause(saved, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{re.escape(cause)}"):
        read_rubric(saved(name, content))


def test_yaml_aliases_cannot_multiply_past_the_limit(saved):
    lines = ["a0: &a0 {text: x, weight: 1}"] + [
        f"a{n}: &a{n} {{text: x, weight: 1, children: [{', '.join([f'*a{n - 1}'] * 9)}]}}"
        for n in range(1, 12)
    ]
    with pytest.raises(InputError, match="limit of 20,000"):
        read_rubric(saved("r.yaml", "\n".join([*lines, "criteria: [*a11]"])))


def test_a_tree_of_3000_leaves_is_within_the_limits(saved):
    branches = [task(f"b{b}", 1, *(task(f"{b}.{n}", 1) for n in range(100))) for b in range(30)]
    assert set(shares(read_rubric(saved("r.json", task("r", 1, *branches)))).values()) == {1 / 3000}


def test_repeated_ids_lose_no_leaf_and_unique_ids_are_kept(saved):
    root = task("r", 1, task("p", 1, task("a", 1)), task("p", 3, task("a", 1), task("a~2", 2)))
    rubric = read_rubric(saved("r.json", root))
    assert shares(rubric) == {"a": 0.25, "a~3": 0.25, "a~2": 0.5}
    assert [c.ancestors[-1].id for c in rubric.criteria] == ["p", "p~2", "p~2"]


def test_a_graded_tree_is_scored_from_its_leaves(saved, rubrics):
    leaves = [
        task("a", 2, score=1, valid_score=True, task_category="Code Development"),
        task("b", 1, score=0.0, valid_score=True, task_category="Result Analysis"),
        task("c", 1, score=0, valid_score=False, task_category="Code Development"),
    ]
    path = saved("g.json", {"score": 0.9, "graded_task_tree": task("r", 1, *leaves, score=0.9)})

    def scored(*flags):
        printed = json.loads(rubrics("score", path, "--json", *flags).stdout)
        return printed["score"], printed["judged_share"]

    assert scored() == (0.5, 0.75)
    assert scored("--errors", "exclude") == (2 / 3, 0.75)
    assert scored("--code-only") == (2 / 3, 2 / 3)
    assert "0.500000, with 75.0% of the weight judged" in rubrics("score", path).stdout


GRADED = [
    (
        "g.json",
        {
            "rubrics": [
                {"criterion": "a", "points": p, "tags": [], "criteria_met": met}
                for p, met in [(5, True), (3, False), (-2, True)]
            ]
        },
    ),
    (
        "g.json",
        {
            "rubrics": [
                {"criterion": "a", "weight": w, "axis": "x", "verdict": v}
                for w, v in [(5.0, "Satisfied"), (3.0, "Not Satisfied"), (-2.0, "Satisfied")]
            ]
        },
    ),
    (
        "g.json",
        [
            {"criterion_description": "a", "criterion_weight": w, "judge_rating": v}
            for w, v in [("Critical", "No"), ("major", "Yes"), ("Additional", "No")]
        ],
    ),
    (
        "g.json",
        [
            {"criteria": "a", "score": s, "type": "Result Matching", "verdict": v}
            for s, v in [(3, "pass"), (5, "fail")]
        ],
    ),
    (
        "g.json",
        {
            "judgments": [
                {"text": "a", "weight": 1, "share": s, "verdict": v}
                for s, v in [(0.375, "pass"), (0.625, "fail")]
            ],
            "scale": "tree",
        },
    ),
    (
        "g.json",
        {
            "scale": "tree",
            "judgments": [
                {"text": "a", "weight": 9, "verdict": v, "ancestors": [{"id": v, "weight": w}]}
                for w, v in [(3, "pass"), (5, "fail")]
            ],
        },
    ),
    ("g.yaml", "- {text: a, importance: 3, passed: yes}\n- {text: b, importance: 5, passed: no}"),
    ("g.csv", "Criterion;Importance;Result\na;3;PASS\nb;5;Fail"),
    ("g.csv", "text,importance,score\na,3,1\nb,5,0"),
    ("g.md", "- [x] a (+5 points)\n- [ ] b (3 points)\n- [X] c (−2 pts)"),
]


@pytest.mark.parametrize(("name", "content"), GRADED)
def test_each_format_keeps_its_own_weights(saved, name, content):
    assert score(*read_graded(saved(name, content))).value == 0.375


@pytest.mark.parametrize(
    ("content", "cause"),
    [("text,importance\na,3", "not graded"), ("text,importance,verdict\na,3,maybe", "'maybe'")],
)
def test_what_is_not_a_verdict_is_not_scored(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_graded(saved("g.csv", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.txt", "See Equation (4)\r\n\r\nIs it short?\r\nB"),
        ("r.md", "- See Equation (4)\n- Group\n  - Is it short?\n  - B"),
        ("r.json", [{"case_id": "x", "rubrics": "See Equation (4)\nIs it short?\nB"}]),
    ],
)
def test_unweighted_criteria_count_the_same(saved, name, content):
    rubric = read_rubric(saved(name, content))
    assert [c.text for c in rubric.criteria] == ["See Equation (4)", "Is it short?", "B"]
    assert set(shares(rubric).values()) == {1 / 3}


@pytest.mark.parametrize(
    "lines",
    [
        [{"prompt_id": id_, "rubrics": [{"criterion": id_, "points": 7}] * 2} for id_ in "xy"],
        [{"sample_id": id_, "rubric_title": id_, "weight": 7} for id_ in "xyxy"],
    ],
)
def test_one_example_of_a_data_set_must_be_chosen(saved, lines):
    path = saved("data.jsonl", "\n".join(map(json.dumps, lines)))
    assert items(f"{path}#y") == items(f"{path}#2") == [("y", 7), ("y", 7)]
    for wrong in ("", "#z"):
        with pytest.raises(InputError, match=r"holds 2 rubric.*data\.jsonl#x"):
            read_rubric(f"{path}{wrong}")


def test_nlpcc_types_become_categories(saved):
    types = ["Code Implementation", "Command Execution", "Result Matching", "Paper Observation"]
    rubric = read_rubric(saved("r.json", [{"criteria": "a", "score": 1, "type": t} for t in types]))
    assert [(c.category, c.category_inferred) for c in rubric.criteria] == [
        ("Code Development", False),
        ("Code Execution", False),
        ("Result Analysis", False),
        ("Paper Observation", False),
    ]


def test_the_sheet_with_criteria_is_found_in_a_workbook(tmp_path):
    book, path = Workbook(), tmp_path / "r.xlsx"
    book.active.append(["Read me first"])
    for row in (["My rubric"], [], [None, "Criterion", "Importance"], [None, "=x is set", 4.0]):
        (book["A"] if "A" in book else book.create_sheet("A")).append(row)
    book.save(path)
    assert items(path) == [("=x is set", 4)]
    book.copy_worksheet(book["A"])
    book.save(path)
    assert items(f"{path}#A") == [("=x is set", 4)]
    with pytest.raises(InputError, match="A, A Copy"):
        read_rubric(path)
