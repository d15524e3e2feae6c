import json
import re
import shutil
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from rubric_assets import api
from rubric_assets.audit.formulas import readable
from rubric_assets.audit.markdown import as_markdown
from rubric_assets.audit.origin import Origin
from rubric_assets.audit.statement import Entry, Spent, Statement
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.statements import results_share
from tests.audit.script import CODE, MARKUP, asked_for, git, scripted
from tests.support.server import error


def by_id(result):
    statement = json.loads(result.stdout)
    return statement, {e["id"]: e for e in statement["findings"] + statement["unscored"]}


def test_the_statement_holds_each_claim_as_its_second_check_left_it(
    audit, commit, server, tmp_path
):
    result = audit("--json")
    statement, entries = by_id(result)
    assert result.stderr.startswith("Likely cost")
    assert {id_: (e["finding"], e["doubtful"]) for id_, e in entries.items()} == {
        "c1": ("differs", False),
        "c2": ("differs", True),
        "c3": ("met", True),
        "c4": ("met", False),
        "c5": ("absent", False),
        "c6": ("not_shown", False),
        "x1": ("unmentioned", False),
    }
    # Code and results share 85 points, and two of five criteria about code are met.
    results = (35 + 100 * results_share(read_paper(tmp_path / "paper.md"))) / 2
    assert statement["score"] == pytest.approx(2 / 5 * (85 - results) / 85, abs=1e-3)
    progress = [(part["label"], round(part["met"], 6)) for part in statement["progress"]]
    assert progress == [("Implemented", 0.4), ("Confirmed", 0)]
    assert (entries["c1"]["quote"], entries["c1"]["place"]) == (
        "The rate is 0.15 in all runs.",
        "2. Method",
    )
    (cited,) = entries["c1"]["citations"]
    assert cited["url"] == f"https://github.com/lab/steps/blob/{commit}/train.py?plain=1#L2-L2"
    assert cited["lines"] == CODE.splitlines()[:5]
    assert "hunter2" not in result.stdout
    assert statement["spent"]["calls"] == server.calls == 4
    low, high = map(int, re.search(r"(\d+) to (\d+) calls", result.stderr).groups())
    assert low <= server.calls <= high


def test_run_inside_the_repository_it_pays_nothing_twice(audit, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "code")
    first = audit("--json", "--out", "a.md", "--out", "a.json", paper="../paper.md", repo=".")
    audit(paper="../paper.md", repo=".")
    assert audit("--json", paper="../paper.md", repo=".").stdout == first.stdout
    assert server.calls == 4
    assert json.loads(first.stdout)["repository"]["modified"] is False
    assert (tmp_path / "code" / "statement.html").is_file()


@pytest.mark.parametrize("pinned", [(), ("--commit", "HEAD")])
def test_a_rubric_in_the_repository_is_no_evidence(audit, server, tmp_path, pinned):
    (tmp_path / "code/rubric.csv").write_text("criterion,importance\nWeights start at zero.,3\n")
    git(tmp_path / "code", "add", ".")
    git(tmp_path / "code", "commit", "-m", "rubric")
    assert audit("--rubric", "code/rubric.csv", *pinned).exit_code == 0
    assert "train.py" in json.dumps(server.requests)
    assert "rubric.csv" not in json.dumps(server.requests)


def test_a_judging_inside_the_repository_reads_none_of_its_own_files(
    rubrics, commit, server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path / "code")
    for weight in (3, 4):
        rubric = f"criterion,importance\nWeights start at zero.,{weight}\n"
        (tmp_path / "code/rubric.csv").write_text(rubric)
        model = ("--model", "m", "--base-url", server.base_url)
        assert rubrics("judge", "rubric.csv", ".", *model, "--out", "graded.csv").exit_code == 0
    (tmp_path / "code/graded.csv").unlink()
    assert api.judge("rubric.csv", ".", api.Model("m", base_url=server.base_url))["score"] == 1
    assert server.calls == 1


def test_a_failed_check_leaves_claims_unchecked_and_a_rerun_resumes(audit, server, tmp_path):
    server.script = lambda b: error(400, "no") if asked_for(b) == "checks" else scripted(b)
    _, entries = by_id(audit("--json", "--out", "s.md"))
    assert all(entry["check"] is None for entry in entries.values())
    text = (tmp_path / "s.md").read_text()
    assert "Not checked a second time" in text
    assert "Checked twice" not in text
    assert "The second check of 7 claims failed" in text
    server.script, before = scripted, server.calls
    assert by_id(audit("--json"))[1]["c1"]["check"]["outcome"] == "upheld"
    assert server.calls == before + 1


def test_a_given_rubric_is_used_and_gates(audit, server, tmp_path):
    (tmp_path / "r.csv").write_text(
        "text,importance,category\nThe rate is 0.15.,1,code\nWeights start at zero.,3,code\n"
    )
    assert audit("--rubric", "r.csv", "--fail-under", 0.75).exit_code == 0
    assert audit("--rubric", "r.csv", "--fail-under", 0.76, "--out", "s.json").exit_code == 4
    assert json.loads((tmp_path / "s.json").read_text())["score"] == 0.75
    assert "stock" not in map(asked_for, server.requests)


def test_independent_requests_go_out_in_one_round(rubrics, commit, tmp_path):
    result = rubrics("audit", "paper.md", "code", "--model", "files:m", "--exchange", "x")
    assert result.exit_code == 3
    assert len(list((tmp_path / "x" / "requests").iterdir())) == 2
    assert not (tmp_path / "statement.html").exists()


def test_a_repository_of_prose_scores_nothing(audit, server, tmp_path):
    (tmp_path / "code" / "train.py").rename(tmp_path / "code" / "README.md")
    assert by_id(audit("--json"))[0]["score"] == 0
    assert list(map(asked_for, server.requests)) == ["stock"]


def test_only_committed_lines_get_a_permalink(audit, commit, tmp_path):
    (tmp_path / "code" / "train.py").write_text("import math\n" + CODE)
    statement, entries = by_id(audit("--json"))
    assert statement["repository"]["modified"]
    assert [(c["start_line"], c["url"]) for c in entries["c1"]["citations"]] == [(3, None)]
    git(tmp_path / "code", "commit", "-am", "second")
    _, entries = by_id(audit("--json", "--commit", commit[:8]))
    assert entries["c1"]["citations"][0]["url"].endswith(f"{commit}/train.py?plain=1#L2-L2")
    statement, _ = by_id(audit("--json", repo=(tmp_path / "code").as_uri()))
    assert statement["repository"]["commit"] == git(tmp_path / "code", "rev-parse", "HEAD")
    statement, _ = by_id(audit("--json", repo=shutil.make_archive("packed", "zip", "code")))
    assert statement["repository"]["commit"] is None


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/c0/x%20y.py?plain=1#L1-L2"),
        (
            "ssh://git@gitlab.com:22/a/g/b",
            "https://gitlab.com/a/g/b/-/blob/c0/x%20y.py?plain=1#L1-2",
        ),
        ("https://bitbucket.org/a/b/", "https://bitbucket.org/a/b/src/c0/x%20y.py#lines-1:2"),
        ("https://git.internal/a/b", None),
    ],
)
def test_permalinks_by_host(remote, link):
    assert Origin(remote, "c0", {"x y.py": True}).permalink("x y.py", 1, 2) == link


def test_others_text_stays_text_in_markdown(audit, tmp_path):
    audit("--out", "s.md")
    page = BeautifulSoup(MarkdownIt().render((tmp_path / "s.md").read_text()), "html.parser")
    assert MARKUP in page.li.get_text().replace("\u2060", "")
    assert "@someone" not in page.li.get_text()
    assert MARKUP in page.pre.get_text()
    assert not page.find("img")
    assert all(a["href"].startswith(("#", "https://github.com/lab/steps")) for a in page("a"))


def test_mistakes_are_refused_before_any_call(audit, rubrics, server):
    for result, message in [
        (audit("--out", "s.pdf"), ".html, .md or .json"),
        (audit("--out", "paper.md"), "paper.md exists, and is no statement"),
        (audit(repo="nowhere"), "nowhere: no such file or folder"),
        (audit(paper="nowhere.pdf"), "nowhere.pdf: no such file"),
        (rubrics("audit", "paper.md", "code"), "--model"),
    ]:
        assert result.exit_code
        assert message in result.stderr
    assert not server.requests


def test_a_long_statement_fits_an_issue_and_keeps_its_answer():
    findings = tuple(
        Entry(id=f"c{n}", text="word " * 40, finding="absent", reasoning="why " * 80)
        for n in range(2000)
    )
    failed = tuple(replace(entry, verdict="fail", share=1 / 2000) for entry in findings)
    empty = dict.fromkeys(("progress", "unscored", "notes", "limits", "skipped", "call_ids"), ())
    text = as_markdown(
        Statement(
            paper={"title": "T"},
            repository=dict.fromkeys(("name", "url", "commit", "modified")),
            findings=failed,
            spent=Spent(1, 1, 1, False, None),
            **empty | {"score": 0, "judged_share": 1, "rubric": "given", "model": "m", "date": ""},
        )
    )
    assert len(text) < 65_536
    assert re.findall(r"^### (.*)", text, re.MULTILINE) == ["c0", "c1", "c2", "c3", "c4"]
    assert "- and 1975 more" in text


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        (r"a rate $\lambda_{t}=\frac{B+1}{t}$ here", "a rate λ_t=(B+1)/(t) here"),
        (r"$x^{2n} \pm \left(y\right)$", "x^{2n}± (y)"),
        (r"V=\Sigma_{t}+C", "V=Σ_t+C"),
        (r"$\ourloss + 1$", None),
        (r"$\frac{a$", None),
        ("It costs $5, or $6 with 20% tax.", None),
    ],
)
def test_formulas_are_made_plain_only_where_nothing_is_lost(quote, shown):
    assert readable(quote) == (shown or quote)
