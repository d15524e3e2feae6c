import pytest

from rubric_assets.corpus import limits
from rubric_assets.errors import InputError
from tests.corpus.builders import PROSE, pdf, simple_pdf

BODY = [(PROSE, 10, False, 0)] * 5


def heading(text, size=12, bold=True):
    return (text, size, bold, 12)


def page(number, *lines):
    return [("Workshop on Means", 9, True, 0), *lines, (str(number), 10, False, 40)]


@pytest.fixture
def paper(read):
    first = [("Clipped Averaging of", 17, True, 20), ("Noisy Values", 17, True, 0)]
    first += [heading("First Author"), heading("Abstract"), *BODY, heading("1 Introduction"), *BODY]
    second = [heading("2 A Method With a Name That"), ("Takes Two Lines", 12, True, 0)]
    second += [("2.1 Clipping", 10, True, 2), *BODY, heading("1. Load the data", 10), *BODY]
    second += [(f"{PROSE} Our esti-", 10, False, 0), ("mator is a well-", 10, False, 0)]
    second += [("known one, as well-known as any.", 10, False, 0), heading("Method", 10)]
    second += [("Ours 91.2 88.0", 10, False, 0), ("Plain 80.1 79.9", 10, False, 0)]
    third = [heading("References"), ("A. Doe. An older estimator. 2019.", 9, False, 6)]
    third += [("Table 3: More scores.", 9, False, 20), heading("A Proofs"), *BODY]
    return read("p.pdf", pdf(page(1, *first), page(2, *second), page(3, *third)))


def test_title_and_headings_are_found_from_the_type(paper):
    assert paper.title == "Clipped Averaging of Noisy Values"
    assert [section.heading for section in paper.sections] == [
        "Front matter",
        "Abstract",
        "1 Introduction",
        "2 A Method With a Name That Takes Two Lines",
        "2.1 Clipping",
        "A Proofs",
    ]


def test_running_heads_page_numbers_and_references_are_dropped(paper):
    assert "Workshop" not in paper.text
    assert "Doe" not in paper.text
    assert paper.sections[2].text == " ".join([PROSE] * 5)


def test_broken_words_rows_and_captions_come_through(paper):
    assert "Our estimator is a well-known one" in paper.text
    assert "Ours 91.2 88.0\nPlain 80.1 79.9" in paper.text
    assert "Table 3: More scores." in paper.text


@pytest.mark.parametrize(
    "names",
    [
        ["I. INTRODUCTION", "II. METHOD", "III. RESULTS"],
        ["1 INTRODUCTION", "2 METHOD", "2.1 CLIPPING", "A PROOFS"],
    ],
)
def test_headings_in_capitals_at_the_size_of_the_text(read, names):
    lines = [line for name in names for line in (heading(name, 10, False), *BODY)]
    paper = read("p.pdf", pdf([heading("The Title", 17), *lines]))
    assert [section.heading for section in paper.sections] == names


def test_unnumbered_headings(read):
    names = ["Introduction", "Cells divide faster", "Data availability"]
    lines = [line for name in names for line in (heading(name, 10), *BODY)]
    paper = read("p.pdf", pdf([heading("The Title", 17), *lines]))
    assert [section.heading for section in paper.sections] == names


@pytest.mark.parametrize("stamp", [[], [("Scanned copy", 8, False, 0)]])
def test_a_scan_is_refused_with_what_to_do(read, stamp):
    with pytest.raises(InputError, match=r"p\.pdf: .*scanned.*OCR"):
        read("p.pdf", pdf(stamp, []))


def test_a_broken_pdf_is_refused(read):
    with pytest.raises(InputError, match="damaged"):
        read("p.pdf", simple_pdf()[:200])


def test_too_many_pages_are_refused(read):
    with pytest.raises(InputError, match="limit of 1000 pages"):
        read("p.pdf", pdf(*[[]] * (limits.PDF_PAGES + 1)))
