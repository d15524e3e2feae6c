import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rubric_assets.corpus import limits
from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import InputError
from tests.corpus.builders import MARKDOWN, POINTER, PROSE, write

REFERENCE = "Doe, J. An older estimator. 2019."
SAME_PAPER = {
    "plain.md": "# Clipped Averaging\n\n## Abstract\n\nShort.\n\n## 1 Method\n\nWe clip.\n\n"
    f"## References\n\n{REFERENCE}\n\n## A Proofs\n\nTrivial.\n",
    "mathpix.md": "\\title{\nClipped Averaging\n}\n\n\\begin{abstract}\nShort.\n\\end{abstract}\n\n"
    "\\section*{1 Method}\n\nWe clip.\n![](assets/asset_1.jpg)\n\n"
    f"\\section*{{References}}\n\n{REFERENCE}\n\n\\section*{{A Proofs}}\n\nTrivial.\n",
    "underlined.md": "Clipped Averaging\n===\n\nAbstract\n---\nShort.\n\n"
    "1 Method\n---\nWe clip.\n\n"
    f"**References**\n\n{REFERENCE}\n\nA Proofs\n---\nTrivial.",
    "front.md": "---\ntitle: 'Clipped Averaging'\n---\n# Abstract\nShort.\n"
    "# **1 Method**\nWe clip.\n"
    f"# 7. REFERENCES\n{REFERENCE}\n# A Proofs #\nTrivial.",
    "plain.txt": "Clipped Averaging\n\nAbstract\nShort.\n\n1 Method\nWe clip.\n\n"
    f"References\n{REFERENCE}\n\nA Proofs\n\nTrivial.\n",
    "page.html": "<html><head><title>Site</title><script>var x</script><body><nav>Home</nav>"
    "<h1>Clipped Averaging</h1><h6>Abstract</h6><p>Short.<h2><span>1 </span>Method</h2><p>We\nclip."
    f"<h2>References</h2><ul><li>{REFERENCE}</ul><h2>A Proofs</h2>Trivial.<footer>Legal</footer>",
    "source.tex": "\\documentclass{article}\\title{Clipped\\\\ Averaging}\n\\begin{document}"
    "\\maketitle\\begin{abstract}Short.\\end{abstract}\n\\section{Method}\nWe\nclip. % not yet\n"
    f"\\begin{{thebibliography}}{{9}}\\bibitem{{doe}} {REFERENCE}\\end{{thebibliography}}\n"
    "\\appendix\\section{Proofs}Trivial.\\end{document}Notes",
}
SAVED_AS = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "a stray NUL": lambda text: text.replace("Short", "Sho\0rt").encode(),
    "blank lines first": lambda text: f"\n\n{text}".encode(),
}


def outline(paper):
    return [(section.heading, section.text) for section in paper.sections]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", SAME_PAPER)
def test_every_format_gives_the_same_paper(read, name, saved_as):
    paper = read(name, SAVED_AS[saved_as](SAME_PAPER[name]))
    assert paper.title == "Clipped Averaging"
    assert outline(paper) == [
        ("Abstract", "Short."),
        ("1 Method", "We clip."),
        ("A Proofs", "Trivial."),
    ]


def test_comments_in_code_are_not_headings(read):
    code = "```python\n# References\n\nx = 1\n```"
    assert outline(read("p.md", f"# T\n## Code\n{code}\n")) == [("Code", code)]


def test_a_fence_left_open_hides_no_section(read):
    paper = read("p.md", "\\section*{1. A}\n```\nx\n\\section*{2．B}\n```\ny\n```\n")
    assert [section.heading for section in paper.sections] == ["1. A", "2. B"]


def test_what_floats_in_among_the_references_is_kept(read):
    table = "Table 6: Scores.\n\n| a | 1 |"
    unheaded = f"{PROSE} {PROSE}"
    paper = read("p.md", f"{MARKDOWN}\n# References\n\n{REFERENCE}\n\n{table}\n\n{unheaded}\n")
    assert paper.sections[-1].text == f"We clip each value at 3.\n\n{table}\n\n{unheaded}"


def test_an_appendix_with_an_unmarked_heading_is_kept(read):
    paper = read("p.md", f"{MARKDOWN}\n# References\n\n{REFERENCE}\n\nAppendix\n\nAs in 2019.")
    assert outline(paper)[-1] == ("Appendix", "As in 2019.")


def test_references_without_a_heading_are_dropped(read):
    paper = read("p.md", f"{MARKDOWN}\n[1] J. Doe, Older (2019).\n\n[2] J. Roe, Newer (2020).")
    assert outline(paper) == [("1 Method", "We clip each value at 3.")]


def test_a_prompt_labelled_reference_is_not_a_bibliography(read):
    paper = read("p.md", f"{MARKDOWN}\n# Reference:\n\nThe cat sat.")
    assert outline(paper)[-1] == ("Reference:", "The cat sat.")


def test_html_tables_keep_their_columns(read):
    table = (
        "<table><tr><td rowspan=2>Method<td colspan=2>Score<tr><td>A<td>B"
        "<tr><td>Ours<td>1.5<td>10<sup>3</sup></table>"
    )
    rows = "| Method | Score |  |\n|  | A | B |\n| Ours | 1.5 | 10^3 |"
    assert read("mineru.md", f"{MARKDOWN}\n{table}\n").sections[0].text.endswith(rows)
    assert read("p.html", f"<h1>T</h1><h2>R</h2>{table}").sections[0].text == rows


def test_html_formulas_are_their_latex(read):
    page = '<h1>T</h1><h2>M</h2><p>Let <math alttext="x^{2}"><mi>x</mi><mn>2</mn></math> grow.'
    assert outline(read("p.html", page)) == [("M", "Let $x^{2}$ grow.")]


def test_deeply_nested_and_broken_html_is_read(read):
    page = "<h1>T</h1><h2>M</h2><![odd]>" + "<div>" * 20_000 + "deep" + "<!--" * 20_000
    assert outline(read("p.html", page)) == [("M", "deep")]


def test_lists_in_plain_text_are_not_headings(read):
    text = (
        "T\n\n1 Introduction\nText.\n\n2 Method\nSteps:\n1. Load the data\n2. Clip each value\n"
        "10 Runs were made\n\n2.1 Clipping\nText.\n\n3 Results\nMethod\nOurs\n"
    )
    headings = [section.heading for section in read("p.txt", text).sections]
    assert headings == ["1 Introduction", "2 Method", "2.1 Clipping", "3 Results"]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("paper.md", POINTER, "git lfs pull"),
        ("paper.pdf", POINTER, "git lfs pull"),
        ("p.md", " \n", "holds no text"),
        ("p.md", b"\x89PNG\0\0\0", "binary file"),
        ("p.pdf", "<html>Sign in</html>", "not a PDF"),
        ("p.docx", "PK", "Export it as PDF"),
        ("p.tar.gz", b"\x1f\x8b\x08\0", "damaged"),
    ],
)
def test_what_cannot_be_read_is_refused_with_advice(read, name, content, advice):
    with pytest.raises(InputError, match=f"{name}: .*{advice}"):
        read(name, content)


def test_a_paper_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "PAPER_TEXT_MB", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read("p.md", "word " * 300_000)


def test_addenda_and_title_come_from_beside_the_paper(tmp_path):
    beside = {"Addendum.md": "Use 3.", "judge.addendum.md": "Lenient.", "config.yaml": "Title: No"}
    write(tmp_path / "clip", {"paper.md": MARKDOWN, **beside})
    write(tmp_path, {"clip.md": MARKDOWN, **{f"clip.{k}": v for k, v in beside.items()}})
    for path in ("clip", "clip/paper.md", "clip.md"):
        paper = read_paper(tmp_path / path)
        assert (paper.id, paper.title) == ("clip", "No")
        assert (paper.addendum, paper.judge_addendum) == ("Use 3.", "Lenient.")


def test_the_command_prints_title_and_sections(rubrics, tmp_path):
    write(tmp_path, {"p.md": MARKDOWN, "bad.md": POINTER})
    printed = json.loads(rubrics("paper", "p.md", "--json").stdout)
    assert printed["title"] == "Clipped Averaging"
    assert printed["sections"] == [{"heading": "1 Method", "text": "We clip each value at 3."}]
    assert "1 Method" in rubrics("paper", "p.md").stdout
    refused = rubrics("paper", "bad.md")
    assert refused.exit_code == 1
    assert "bad.md: this is a Git LFS pointer" in refused.stderr


PIECES = [
    *"{}[]$&%#\\\n|<>",
    *(
        "\n\n",
        "```",
        "# ",
        "1 Intro",
        "References",
        "word ",
        "\\section",
        "\\section*{",
        "\\title{",
    ),
    *("\\begin{tabular}", "\\end{tabular}", "\\begin{equation}", "\\caption", "\\ref", "\\cite"),
    *("\\newcommand{\\a}[1]{", "\\a", "\\href", "\\multicolumn", "\\item", "\\frac", "\\input{p}"),
    *("<table>", "<td>", "</table>", "<tr>", "<h1>", "<math>", "<![", "\\begin{figure}", "\\verb"),
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["md", "txt", "html", "tex"]), st.lists(st.sampled_from(PIECES), max_size=25)
)
def test_broken_markup_is_read_or_refused(read, suffix, pieces):
    try:
        paper = read(f"p.{suffix}", "".join(pieces))
    except InputError as error:
        assert f"p.{suffix}" in str(error)
    else:
        assert paper.title
        assert not set(paper.text) & set("\x01\x02\x03\x04")
