"""Pages with each glyph put in its place. A digit of Times is half an em wide."""

import pytest

from tests.corpus.builders import PROSE, drawn_pdf, put, rule

OPENING = put("A Study", 72, 740, 16, font=1) + put("1 Method", 72, 710, 12, font=1)
BODY = "".join(put(PROSE, 72, y) for y in (690, 678, 666))
IMAGE = "q {} 0 0 {} 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


@pytest.fixture
def shown(read):
    """The text of what is drawn under a few lines of prose."""

    def text(*drawn):
        paper = read("p.pdf", drawn_pdf(OPENING + BODY + "".join(drawn)))
        assert not paper.unread
        return paper.sections[0].text.replace(PROSE, "").strip()

    return text


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (put("10", 72, 600) + put("-4", 82, 603.6, 7) + put("or", 91, 600), "10^-4 or"),
        (put("10", 72, 600) + put("5", 82, 603.6), "10^5"),
        (put("91", 72, 600) + put("2", 82, 598.5, 7) + put("5", 85.5, 600), "91_2 5"),
        (put("91", 72, 600) + put("2", 82, 600, 6), "91 2"),
        (put("2", 72, 600) + put("3", 77, 603.6, 7) + put("4", 80.5, 606.5, 5), "2^{3^4}"),
        (
            put("2", 72, 600)
            + put("3", 78, 604, 7)
            + rule(78, 81.5, 602.3)
            + put("8", 78, 596.5, 7),
            "2 3/8",
        ),
        (
            put("=", 72, 600) + put("1", 85, 606.8) + rule(80, 95, 602.3) + put("100", 80, 593),
            "= 1/100",
        ),
        (put("=", 72, 600) + put("P", 82, 600, font=2) + put("Q", 92, 600, font=2), "= ∑ ∏"),
    ],
)
def test_what_is_raised_lowered_or_stacked_keeps_its_meaning(shown, drawn, text):
    assert shown(drawn) == text


@pytest.mark.parametrize("ruled", [False, True])
def test_a_table_keeps_its_columns_where_cells_are_empty(shown, ruled):
    rows = [("Depth", "Aug", "Acc"), ("1", "", "80.1"), ("2", "0.5", ""), ("3", "0.7", "82.0")]
    cells = [
        put(cell, 72 + 50 * column, 600 - 13 * at)
        for at, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    ]
    rules = [rule(72, 190, y) for y in (611, 596.5, 556)] * ruled
    assert shown(*cells, *rules) == "\n".join(f"| {' | '.join(row)} |" for row in rows)


def test_ticks_and_cells_of_several_lines(shown):
    drawn = [put("Name", 72, 600), put("Use", 130, 600), put("On", 220, 600)]
    drawn += [put("rate", 72, 587), put("size of", 130, 587), put("a step", 130, 575)]
    drawn += [put("3", 220, 587, font=3), put("drop", 72, 562), put("7", 220, 562, font=3)]
    assert shown(*drawn, rule(72, 240, 611), rule(72, 240, 557)).split("\n")[1:] == [
        "| rate | size of a step | ✓ |",
        "| drop |  | ✗ |",
    ]


@pytest.mark.parametrize("x", [45, 480])
@pytest.mark.parametrize(("size", "step"), [(6, 1), (10, 1), (6, 5)])
@pytest.mark.parametrize("together", [False, True])
def test_line_numbers_are_dropped(read, x, size, step, together):
    lines = [put(f"{n + 20} {PROSE}", 72, 690 - 12 * n) for n in range(15)]
    numbers = [put(f"{n:03}", x, 690 - 12 * n, size) * (n % step == 0) for n in range(15)]
    drawn = numbers + lines if together else map(str.__add__, numbers, lines)
    paper = read("p.pdf", drawn_pdf(OPENING + "".join(drawn)))
    assert paper.sections[0].text == " ".join(f"{n + 20} {PROSE}" for n in range(15))


def test_pictures_in_the_place_of_text_are_named(read):
    table = put("Table 2: Scores.", 72, 300) + IMAGE.format(300, 200)
    paper = read("p.pdf", drawn_pdf(OPENING + BODY, IMAGE.format(500, 700), "", BODY * 2 + table))
    assert [sentence.rpartition(": ")[2] for sentence in paper.unread] == ["2.", "Table 2."]
    assert "(not read: page 2" in paper.text
