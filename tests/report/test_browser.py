import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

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
    page.on("request", lambda r: r.url.startswith((address, "data:")) or problems.append(r.url))
    page.goto(address, timeout=120_000)
    yield page
    assert (problems, page.title()) == ([], "study: rubric report")
    page.close()


def test_the_page_leads_with_the_answer_and_draws_its_charts(page):
    expect(page.locator("h1")).to_contain_text(f"direct · {NAME} is the only setting measured")
    expect(page.locator(".cautions")).to_contain_text("weak baseline")
    expect(page.locator("#table-trust")).to_contain_text("0.80[0.50, 0.90]")
    expect(page.locator("#table-judge_quality")).to_contain_text("0.80[0.50, 0.90]")
    expect(page.locator("#table-failures")).to_contain_text(MARKUP)
    expect(page.locator("main")).not_to_contain_text("Another experiment")
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == 5
    assert all(widths)


def test_a_score_opens_on_its_criteria_verdicts_and_cited_lines(page):
    page.locator("#table-main a[data-arm]").click()
    page.get_by_role("button", name="0.500 100% judged").click()
    expect(page.locator("dialog .criterion")).to_have_text(["trains the model", MARKUP])
    expect(page.locator("dialog .tag")).to_have_text(["pass", "error"])
    for text in ("train.py:3–4", "Two demands.", "Method", f"Judge: {MARKUP}"):
        expect(page.locator("dialog .item").first).to_contain_text(text)
    page.locator("dialog select").select_option("error")
    expect(page.locator("dialog .criterion")).to_have_text([MARKUP])


def test_a_rubric_opens_beside_its_reference(page):
    page.get_by_role("button", name="direct").click()
    expect(page.locator("dialog .tag")).to_have_text(["matched", "extra", "missed"])
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="reference").click()
    expect(page.locator("dialog .criterion")).to_have_text(["trains the model", "plots losses"])
