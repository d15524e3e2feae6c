"""Writing the report as one HTML file, and its tables and figures as files of their own."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from jinja2 import Environment, PackageLoader, StrictUndefined

from rubric_assets.audit import pages
from rubric_assets.files import replacing, write_atomic
from rubric_assets.measures import METRICS
from rubric_assets.report import notes
from rubric_assets.report.answer import Answer, find_answer
from rubric_assets.report.cautions import find_cautions
from rubric_assets.report.charts import Chart
from rubric_assets.report.contents import Section, find_sections
from rubric_assets.report.drilldown import packed_details, paper_index
from rubric_assets.report.formats import FORMATS
from rubric_assets.report.latex import figure_as_latex
from rubric_assets.report.results import Results, arm_name
from rubric_assets.report.table import cell
from rubric_assets.warehouse.querying import reading

_SCRIPTS = ("elements.js", "criteria.js", "details.js", "scores.js", "charts.js")


def write_report(database: Path, experiment: str, out: Path, export: Path | None = None) -> Path:
    """With `export`, also put each table and figure into that folder."""
    with reading(database) as connection:
        results = Results(connection, experiment)
        answer = find_answer(results)
        # Every run writes the page, and a PDF takes three times as long to draw as an SVG.
        sections = find_sections(results, answer.section, ("svg", "pdf") if export else ("svg",))
        _write_page(results, answer, sections, out)
    if export:
        _export(sections, export)
    return out


def _write_page(results: Results, answer: Answer, sections: Sequence[Section], out: Path) -> None:
    environment = Environment(
        loader=PackageLoader("rubric_assets.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = _base64
    templates = files("rubric_assets.report") / "templates"
    script = "".join((templates / name).read_text("utf-8") for name in _SCRIPTS) + pages.SCRIPT
    papers = paper_index(results)
    page = environment.get_template("report.html").stream(
        results=results,
        answer=answer,
        cautions=find_cautions(results),
        scoring=notes.scoring(results),
        sections=sections,
        papers=papers,
        settings={arm_name(rubric) for paper in papers for rubric in paper["rubrics"]},
        details=packed_details(results, papers),
        metric=METRICS[results.metric].title,
        cell=cell,
        formats=FORMATS,
        script=script,
        statement_style=pages.STYLE,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        version=version("rubric-assets"),
    )
    with replacing(out) as temporary:
        page.dump(str(temporary), encoding="utf-8")


def _export(sections: Sequence[Section], folder: Path) -> None:
    for part in (part for section in sections for part in section.parts):
        if isinstance(part, Chart):
            for suffix, content in part.files.items():
                write_atomic(folder / f"{part.name}.{suffix}", content)
            snippet = figure_as_latex(part.name, part.caption, part.wide)
            write_atomic(folder / f"{part.name}.figure.tex", snippet)
            continue
        for suffix, render in FORMATS.items():
            write_atomic(folder / f"{part.name}.{suffix}", render(part))
        with replacing(folder / f"{part.name}.parquet") as temporary:
            pq.write_table(pa.Table.from_pylist(part.records()), temporary)


def _base64(content: str | bytes) -> str:
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
