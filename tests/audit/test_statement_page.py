import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.audit.script import MARKUP

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


def test_the_page_says_what_the_markdown_says_and_fits_a_phone(audit, tmp_path):
    audit("--out", "s.html", "--out", "s.md")
    address, markdown = (tmp_path / "s.html").as_uri(), (tmp_path / "s.md").read_text()
    with sync_playwright() as playwright:
        browser, problems = playwright.chromium.launch(executable_path=CHROMIUM), []
        page = browser.new_page(offline=True, viewport={"width": 360, "height": 700})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(f"{address}#c4")
        expect(page.locator(".shown .cited")).to_have_text("3weights = [0.0] * 3")
        expect(page.locator(".shown")).to_be_in_viewport()
        expect(page.locator(".meter strong")).to_have_text(["40%", "0%"])
        leading = [MARKUP, "The rate is 0.5, not 0.15.", "There is no ridge."]
        expect(page.locator(".leading a")).to_have_text(leading)
        assert re.findall(r"^1\. .*\(\[(\w+)\]", markdown, re.MULTILINE) == ["x1", "c1", "c5"]
        expect(page.locator("h2")).to_have_text(re.findall(r"^## (.*)", markdown, re.MULTILINE))
        expect(page.locator(".of-doubt summary")).to_contain_text("could not settle it")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        bare = {"id": "a", "text": "t", "category": "Code Development", "share": 1}
        data = {"findings": [bare | {"verdict": "fail", "finding": "differs"}]}
        page.evaluate("data => { renderStatement(document.body, data); }", data)
        expect(page.locator(".leading")).to_contain_text("Not checked a second time")
        assert not problems

        page = browser.new_page(java_script_enabled=False)
        page.goto(address)
        assert "The rate is 0.5, not 0.15." in page.locator("body").inner_text()
