import shutil

import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from rubric_assets.report.build import write_report
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables.judged import JudgmentRow
from tests.metrics.rows import candidate_row, experiment_row, paper_row, rubric_row, score_row
from tests.report.text import MARKUP, NAME

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, report):
    """The report, offline. It must log no error, ask for nothing and run none of its data."""
    page, address, problems = browser.new_page(offline=True), (report / "report.html").as_uri(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on(
        "request", lambda r: r.url.startswith((report.as_uri(), "data:")) or problems.append(r.url)
    )
    page.goto(address, timeout=120_000)
    yield page
    assert problems == [] and page.title().endswith(": rubric report")
    page.close()


def test_the_page_leads_with_the_answer_and_draws_its_charts(page):
    expect(page.locator("h1")).to_contain_text(f"direct · {NAME} is the only setting measured")
    expect(page.locator(".cautions")).to_contain_text("weak baseline")
    expect(page.locator("#table-trust")).to_contain_text("0.80[0.50, 0.90]")
    expect(page.locator("#table-trust")).to_contain_text("Do not rank rubrics by the rating")
    expect(page.locator("#table-judge_quality")).to_contain_text("0.80[0.50, 0.90]")
    expect(page.locator("#table-failures")).to_contain_text(MARKUP)
    expect(page.locator("main")).not_to_contain_text("Another experiment")
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == 4
    assert all(widths)


def test_a_score_opens_on_its_criteria_verdicts_and_cited_lines(page):
    page.locator("#table-main .arm a").click()
    page.get_by_role("link", name="0.500").click()
    expect(page.locator("dialog .criterion")).to_have_text(["trains the model", MARKUP])
    expect(page.locator("dialog .item .tag")).to_have_text(["pass", "error"])
    for text in ("train.py:3–4", "Two demands.", "Method", f"Judge: {MARKUP}"):
        expect(page.locator("dialog .item").first).to_contain_text(text)
    page.get_by_label("Show").select_option("error")
    expect(page.locator("dialog .criterion")).to_have_text([MARKUP])


def test_a_rubric_opens_beside_its_reference(page):
    page.locator("#matrices").get_by_role("link", name="direct").click()
    expect(page.locator("dialog .item .tag")).to_have_text(["matched", "missed", "extra"])
    expect(page.locator(".totals")).to_contain_text("25.0% resembles no criterion")
    page.get_by_role("button", name="Close").click()
    page.locator("#matrices").get_by_role("link", name="reference").click()
    expect(page.locator("dialog .criterion")).to_have_text(["trains the model", "plots losses"])


def visit(page, report, place=""):
    page.goto(f"{(report / 'benchmark.html').as_uri()}#{place}")


SURE = "paper=p&rubric=p/direct/writer/0&candidate=sure"


def test_without_a_reference_it_leads_with_the_systems_and_states_the_rules(page, report):
    visit(page, report)
    expect(page.locator("h1")).to_have_text("sure scores 0.400.")
    expect(page.locator("main h2")).to_have_text(
        ["Systems", "Kinds", "Rubrics", "Problems", "Scores"]
    )
    for text in ("Code only", "left out of the score", "counts as 0", "0.100 to 1.000", "Student"):
        expect(page.locator("#table-system_leaderboard")).to_contain_text(text)
    expect(page.locator(".score.partial")).to_contain_text("0.10 to 1.00, not ranked")
    expect(page.locator("#figure-importance")).to_have_count(0)
    page.get_by_role("link", name="0.750").click()
    expect(page.locator("dialog")).to_contain_text("Most of it is there.")


def test_a_large_rubric_is_grouped_sorted_and_searched_with_shares_of_what_was_judged(page, report):
    visit(page, report, SURE)
    expect(page.locator(".totals")).to_contain_text("60.0% of the weight (150)")
    expect(page.locator(".branch > summary")).to_contain_text(
        ["Part 4", "Part 3", "Part 2", "Part 1"]
    )
    expect(page.locator("dialog .item")).to_have_count(0)
    page.get_by_label("Sort").select_option("loss")
    expect(page.locator(".branch").first).to_contain_text("Part 3")
    page.get_by_label("Search").fill("LEAF 4.98")
    page.reload()
    expect(page.locator("dialog .criterion")).to_have_text(["leaf 4.98"])
    expect(page.locator("dialog .item")).to_contain_text("0.80% of the code-only score")


def test_a_place_survives_a_link_a_reload_and_back(page, report):
    visit(page, report, "paper=p")
    page.get_by_role("link", name="0.400").first.click()
    page.locator(".branch > summary").last.click()
    page.get_by_role("button", name="20 more").click()
    page.get_by_label("Link to this criterion").last.click()
    page.reload()
    expect(page.locator(".wanted .criterion")).to_have_text("leaf 1.98")
    expect(page.locator(".wanted")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".wanted")).to_have_count(0)
    page.keyboard.press("Escape")
    page.wait_for_url("**#paper=p")
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    expect(page.locator("dialog h2")).to_have_text("sure: 0.400")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    visit(page, report, "paper=p&rubric=gone")
    expect(page.locator("dialog h2")).to_have_text("Not in this report")


def test_it_fits_a_phone_and_prints_an_open_score_once(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    visit(page, report, f"{SURE}&search=leaf+4.")
    page.get_by_role("button", name="20 more").click()
    pages = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    assert len(pages) > 1
    assert ["".join(pages).count(text) for text in ("sure: 0.400", "leaf 4.98", "Systems")] == [
        1,
        1,
        0,
    ]


def test_a_score_opens_as_a_statement(page, report):
    visit(page, report, SURE)
    page.get_by_role("link", name="Read it as a statement").click()
    expect(page.locator(".statement .overall")).to_have_text("40%")
    page.locator(".statement .leading a").first.click()
    page.reload()
    expect(page.locator(".statement .shown")).to_contain_text("leaf 3.0")


def test_a_chart_is_saved_as_a_picture(page):
    with page.expect_download() as saving:
        page.locator("#figure-importance .as-png").click()
    assert Image.open(saving.value.path()).width == pytest.approx(3.2 * 300, abs=3)


def test_a_penalty_that_is_incurred_is_what_loses_weight(browser, tmp_path):
    row = rubric_row("p", "reference", n_criteria=3, scale="points")
    cases = {"works": (5, "pass"), "leaks": (-2, "pass"), "cheats": (-3, "fail")}
    rubric = Rubric(tuple(Criterion(id_, id_, case[0]) for id_, case in cases.items()), "points")
    key = {"paper": "p", "rubric_id": row.rubric_id, "candidate": "x", "reasoning": ""}
    rows = [
        *(experiment_row(), paper_row("p"), candidate_row("p", "x"), row, score_row(row, "x", 0.6)),
        *criterion_rows("p", row.rubric_id, rubric),
        *(JudgmentRow(**key, criterion_id=i, verdict=c[1], call_ids=[]) for i, c in cases.items()),
    ]
    build_database(tmp_path / "db.duckdb", [("study", each) for each in rows])
    write_report(tmp_path / "db.duckdb", "study", tmp_path / "report.html", None)
    with browser.new_page() as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.get_by_role("link", name="0.600").first.click()
        page.get_by_label("Sort").select_option("loss")
        expect(page.locator("dialog .item .tag")).to_have_text(["penalty", "pass", "avoided"])
