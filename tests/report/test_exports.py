import csv
import json
import math
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from scipy import stats

from rubric_assets.report.table import Column, cell
from rubric_assets.warehouse.publish import build_database
from tests.metrics.rows import experiment_row
from tests.report.text import NAME


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_and_parquet_keep_every_digit(report):
    expected = pytest.approx(stats.pearsonr([0, 0.75, 1], [0, 0.5, 1])[0], abs=1e-14)
    assert pq.read_table(report / "main.parquet")["pearson"].to_pylist() == [expected]
    (row,) = read_csv(report / "main.csv")
    assert (float(row["pearson"]), float(row["bias"])) == (expected, pytest.approx(-1 / 12))


def test_a_formula_stays_text_in_csv(report):
    assert read_csv(report / "failures.csv")[0]["key"] == "'=1+1"


def test_markdown_renders_to_the_same_text(report):
    html = MarkdownIt().enable("table").render((report / "main.md").read_text("utf-8"))
    cells = [td.text for td in BeautifulSoup(html, "html.parser").select("td")]
    assert cells[:3] == [f"direct · {NAME}", "0.96", "1.00"]


def test_latex_is_escaped_and_names_the_weak_judge(report):
    latex = (report / "main.tex").read_text("utf-8")
    assert r"{\$}{\textbackslash}x{\$}" in latex
    assert r"{\&}{\%}" in latex
    assert "weak baseline" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize("folder", [".", "benchmark"])
def test_every_export_compiles_and_is_legible_in_a_two_column_paper(report, folder, tmp_path):
    exports = sorted((report / folder).glob("*.tex"))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage[margin=1in]{geometry}"
        r"\usepackage{booktabs,graphicx}\begin{document}Text."
        + "".join(rf"\input{{{path.name}}}" for path in exports)
        + r"\end{document}"
    )
    command = [
        "pdflatex",
        "-halt-on-error",
        f"-output-directory={tmp_path}",
        tmp_path / "paper.tex",
    ]
    ran = subprocess.run(command, cwd=report / folder, capture_output=True, errors="replace")
    assert ran.returncode == 0, ran.stdout[-2000:]
    assert not re.search(r"Overfull \\hbox \(\d\d|too large", ran.stdout)
    labels = re.findall(r"newlabel\{(.*?)\}", (tmp_path / "paper.aux").read_text("utf-8"))
    assert len(set(labels)) == len(labels) >= len(exports)
    sizes = [
        text.get_font_size() * math.hypot(*text.get_matrix().get()[:2])
        for page in pypdfium2.PdfDocument(tmp_path / "paper.pdf")
        for text in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
    ]
    assert min(sizes) >= 7


def test_figures_are_svg_whose_labels_stay_text(report):
    for name in ("importance", "thresholds"):
        assert f"direct · {NAME}" in ElementTree.parse(report / f"{name}.svg").getroot().itertext()


def test_a_share_just_short_of_all_is_not_shown_as_all():
    assert cell({"judged": 0.999}, Column("judged", "", ".0%")).text == "99%"


@pytest.mark.parametrize(("value", "text"), [(-0.002, "0.00"), (0.02, "+0.02"), (-0.02, "-0.02")])
def test_a_small_loss_is_not_shown_with_a_plus(value, text):
    assert cell({"effect": value}, Column("effect", "", "+z.2f")).text == text


def test_the_command_needs_a_run_and_copes_with_an_empty_one(rubrics, small):
    assert "rubrics run" in rubrics("report", small.spec_path).stderr
    small.project.warehouse.mkdir()
    build_database(small.project.database, [("small", experiment_row())])
    written = json.loads(rubrics("report", small.spec_path, "--json").stdout)["report"]
    assert written == str(small.project.report("small"))
    assert "No setting can be ranked" in small.project.report("small").read_text("utf-8")
    small.change(name="renamed")
    assert "no experiment 'renamed'" in rubrics("report", small.spec_path).stderr
