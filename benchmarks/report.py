"""The report at the study's size: writing it, and opening it in Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.sync_api import sync_playwright

from benchmarks.simulated import EXPERIMENT, Size, build, study_rows
from benchmarks.views import timed
from rubric_assets.cli.output import print_table
from rubric_assets.report.build import write_report


def measure(papers: int, folder: Path) -> tuple[float, ...]:
    database = build(folder / f"{papers}.duckdb", study_rows(Size(papers=papers)))
    report = folder / f"{papers}.html"
    writing, _ = timed(lambda: write_report(database, EXPERIMENT, report))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def show_verdicts() -> None:
            page.locator("a.score").first.click()
            page.locator("dialog .totals").first.wait_for()

        opening, _ = timed(lambda: page.goto(report.as_uri()))
        showing, _ = timed(show_verdicts)
    return report.stat().st_size / 1e6, writing, opening, showing


@click.command(help=__doc__)
def main() -> None:
    with TemporaryDirectory() as folder:
        baseline, study = (measure(papers, Path(folder)) for papers in (2, 20))
    names = ("Megabytes", "Seconds to write", "Seconds to open", "Seconds to show a score")
    print_table(
        ("", "2 papers", "20 papers, 100,000 judgments", "Ratio"),
        [(n, a, b, f"{b / a:.1f}") for n, a, b in zip(names, baseline, study, strict=True)],
    )


if __name__ == "__main__":
    main()
