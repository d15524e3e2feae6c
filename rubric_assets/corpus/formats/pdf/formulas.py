"""Glyphs that stand above or below others, as one line of text that keeps their meaning."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

from rubric_assets.corpus.formats.pdf import symbols
from rubric_assets.corpus.formats.pdf.pages import AXIS, Glyph, Page, Rule
from rubric_assets.corpus.formats.scripts import fraction, lowered, raised, settled, term

# Lengths are in ems.
_SPACE = 0.14
_SHIFT = 0.1
_SMALLER = 0.93
_MARKS = frozenset("∗*†‡§¶′″⋆◦°®™,")
"""These mean the same on the line as above it."""
_WIDEST_IN_WORDS = 180
"""In points. A longer rule under plain words is that of a running head or a title."""
_MOST_STACKED = 150
_MOST_NESTED = 4


def flattened(page: Page) -> list[Glyph]:
    """With each accented letter, operator with limits, fraction and root as one glyph."""
    glyphs = _with_accents(page.glyphs)
    by_height = sorted(range(len(glyphs)), key=lambda index: glyphs[index].y)
    heights = [glyphs[index].y for index in by_height]
    for rule in sorted(page.rules, key=lambda rule: rule.right - rule.x):
        near = by_height[bisect_left(heights, rule.y - 25) : bisect_right(heights, rule.y)]
        under = [index for index in near if glyphs[index].text and _is_below(glyphs[index], rule)]
        if under:
            _stack(glyphs, min(under), rule)
    return _with_limits([glyph for glyph in glyphs if glyph.text])


def written(glyphs: Sequence[Glyph]) -> str:
    text = symbols.composed(settled(_scripted(glyphs, 0)))
    # Where wchar_t has 16 bits, a mathematical letter comes as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").strip()


def _scripted(glyphs: Sequence[Glyph], depth: int) -> str:
    if not glyphs:
        return ""
    parts, at, base, edge = [], 0, _first_base(glyphs), glyphs[0].x
    while at < len(glyphs):
        glyph, end = glyphs[at], at + 1
        gap = glyph.x - edge
        side = _side(glyph, base, gap) if depth < _MOST_NESTED else 0
        if side:
            while end < len(glyphs) and _goes_on(glyphs[end], glyphs[end - 1], glyph, base):
                end += 1
            text = _scripted(glyphs[at:end], depth + 1)
            if not _MARKS.issuperset(text.replace(" ", "")):
                text = raised(text) if side > 0 else lowered(text)
            text = text.replace("◦", "°")
            spaced = gap > 0.2 * base.type.size
        else:
            text, base = glyph.text, glyph
            apart = glyph.type.upright and not -1 < gap / max(glyph.type.size, 0.1) <= _SPACE
            spaced = glyph.spaced or apart or (at > 0 and _is_other_number(glyphs[at - 1], glyph))
        parts.append(" " * bool(at and spaced) + text)
        edge, at = max(edge, *(each.right for each in glyphs[at:end])), end
    return "".join(parts)


def _first_base(glyphs: Sequence[Glyph]) -> Glyph:
    """The first glyph, unless a few smaller ones lead up to the text, as a footnote's mark does."""
    first = glyphs[0]
    larger = (each for each in glyphs[1:6] if first.type.size < _SMALLER * each.type.size)
    return next(larger, first)


def _side(glyph: Glyph, base: Glyph, gap: float) -> int:
    """1 for a glyph that is raised, -1 for one that is lowered, and 0 for any other."""
    if not glyph.type.upright or gap > 0.45 * base.type.size:
        return 0
    shift = (glyph.y - base.y) / max(base.type.size, 0.1)
    smaller = glyph.type.size < _SMALLER * base.type.size
    # A word processor may raise text and leave its size.
    moved = abs(shift) > 0.2 and abs(gap) < 0.1 * base.type.size and not glyph.type.formula
    if abs(shift) > _SHIFT and (smaller or (moved and not base.type.formula)):
        return 1 if shift > 0 else -1
    return 0


def _goes_on(glyph: Glyph, before: Glyph, first: Glyph, base: Glyph) -> bool:
    """Whether it belongs to the script that began with `first`."""
    if glyph.x - before.right > 0.4 * base.type.size:
        return False
    if glyph.type.size < _SMALLER * first.type.size:
        return True
    level = abs(glyph.y - first.y) < _SHIFT * first.type.size
    return level and _SMALLER * glyph.type.size <= first.type.size


def _is_other_number(before: Glyph, glyph: Glyph) -> bool:
    """A deviation is often set in small type right after its mean."""
    resized = min(before.type.size, glyph.type.size) < 0.9 * max(before.type.size, glyph.type.size)
    return resized and before.text[-1].isdigit() and glyph.text[0].isdigit()


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    for index, glyph in enumerate(glyphs):
        if glyph.text not in symbols.ACCENTS:
            continue
        middle = (glyph.x + glyph.right) / 2
        for at in (index + 1, index - 1, index - 2, index + 2, index - 3):
            letter = glyphs[at] if 0 <= at < len(glyphs) else glyph
            level = abs(letter.y - glyph.y) < glyph.type.size
            if (
                letter is not glyph
                and letter.text.isalnum()
                and level
                and letter.x <= middle <= letter.right
            ):
                plain = letter.text.replace("ı", "i")
                letter.text = unicodedata.normalize("NFC", plain + symbols.ACCENTS[glyph.text])
                letter.spaced = glyph.spaced if at == index + 1 else letter.spaced
                glyph.text = ""
                break
    return [glyph for glyph in glyphs if glyph.text]


def _run(glyphs: list[Glyph], start: int, step: int, holds: Callable[[Glyph], bool]) -> list[Glyph]:
    """The glyphs from `start` on, forward or back, for as long as they pass the test."""
    found = []
    for index in range(start, start + step * _MOST_STACKED, step):
        if not 0 <= index < len(glyphs) or (glyphs[index].text and not holds(glyphs[index])):
            break
        found += [glyphs[index]] * bool(glyphs[index].text)
    return found[::step]


def _with_limits(glyphs: list[Glyph]) -> list[Glyph]:
    """The scripts of an operator or a tall bracket, which lie too far out to be on its line."""
    for index, sign in enumerate(glyphs):
        closes = sign.text in (")", "]", "}", "|", "‖") and symbols.LARGE.search(sign.type.font)
        if not (closes or (len(sign.text) == 1 and sign.text in symbols.OPERATORS)):
            continue
        # Some fonts make a large operator by scaling the small one.
        around = glyphs[max(index - 12, 0) : index + 12]
        sizes = [each.type.size for each in around if each.text not in symbols.OPERATORS]
        sign.type = replace(sign.type, size=min(sign.type.size, max(sizes, default=sign.type.size)))
        scripts = _limits(glyphs, index)
        above = [glyph for glyph in scripts if glyph.y > sign.y]
        below = [glyph for glyph in scripts if glyph.y <= sign.y]
        if scripts:
            sign.text += lowered(_scripted(below, 1)) + raised(_scripted(above, 1)) + " "
            sign.x, sign.right = _span([sign, *scripts])
        for glyph in scripts:
            glyph.text = ""
    return [glyph for glyph in glyphs if glyph.text]


def _limits(glyphs: list[Glyph], index: int) -> list[Glyph]:
    """A displayed sum is drawn from the top: upper limit, sign, lower limit."""
    sign = glyphs[index]
    size = sign.type.size

    def is_script(glyph: Glyph, lowest: float) -> bool:
        is_fraction = glyph.text.endswith(" ")
        smaller = glyph.type.size < _SMALLER * size and not is_fraction
        return smaller and lowest < glyph.y - sign.y < 2.2 * size

    before = _run(glyphs, index - 1, -1, lambda glyph: is_script(glyph, 0.8 * size))
    after = _run(glyphs, index + 1, 1, lambda glyph: is_script(glyph, -2.2 * size))
    over = bool(before) and before[-1].right > sign.x and before[0].x < sign.right
    near = bool(after) and after[0].x < sign.right + 0.3 * size
    return before * over + after * near


def _is_along(glyph: Glyph, rule: Rule) -> bool:
    return glyph.type.upright and rule.x - 0.5 <= glyph.x and glyph.right <= rule.right + 1.5


def _reach(glyph: Glyph) -> float:
    """How far from a fraction's rule it may stand. Scripts are small, and stand as far."""
    return 1.9 * max(glyph.type.size, 10)


def _is_below(glyph: Glyph, rule: Rule) -> bool:
    return _is_along(glyph, rule) and 0 < rule.y - glyph.y < _reach(glyph)


def _is_above(glyph: Glyph, rule: Rule) -> bool:
    return _is_along(glyph, rule) and 0 < glyph.y - rule.y < _reach(glyph)


def _stack(glyphs: list[Glyph], start: int, rule: Rule) -> None:
    """If the rule is a fraction's or a root's, join what it spans into the glyph at `start`."""
    below = _run(glyphs, start, 1, lambda glyph: _is_below(glyph, rule))
    above = _run(glyphs, start - 1, -1, lambda glyph: _is_above(glyph, rule))
    earlier = [each for each in glyphs[max(start - 2 * _MOST_STACKED, 0) : start] if each.text]
    before = earlier[-len(above) - 1] if len(earlier) > len(above) else None
    size = max(glyph.type.size for glyph in (*above, *below))
    spans = [_span(part) for part in (above, below) if part]
    # The rule of a table or an underlined word is wider than what it parts, or off its centre.
    fits = min(left for left, _ in spans) - rule.x < 0.3 * size
    centred = all(abs(left + right - rule.x - rule.right) < 0.6 * size for left, right in spans)
    if not (fits and centred) or _has_columns(above) or _has_columns(below):
        return
    if rule.right - rule.x > _WIDEST_IN_WORDS and 5 * sum(g.type.formula for g in above) <= len(
        above
    ):
        return
    underlined = before and above and abs(before.y - above[0].y) < 0.05 * size
    if before and before.text == "√" and abs(before.right - rule.x) < 0.3 * size:
        first = below[0]
        joined = replace(before, text=f"√{term(written(below))}", y=first.y, type=first.type)
        above = [before]
    elif above and not underlined:
        # In running text both parts are set at the size of scripts.
        outer = before.type.size if before else size
        kind = replace(below[0].type, size=max(size, min(outer, size / 0.7)), formula=True)
        text = fraction(written(above), written(below)) + " "
        joined = Glyph(text, rule.x, rule.right, rule.y - AXIS * kind.size, kind, spaced=True)
    else:
        return
    for glyph in (*above, *below):
        glyph.text = ""
    joined.right = rule.right
    glyphs[start] = joined


def _has_columns(glyphs: list[Glyph]) -> bool:
    edges = accumulate((glyph.right for glyph in glyphs), max)
    return any(g.x - edge > 0.65 * g.type.size for edge, g in zip(edges, glyphs[1:], strict=False))


def _span(glyphs: list[Glyph]) -> tuple[float, float]:
    return min(glyph.x for glyph in glyphs), max(glyph.right for glyph in glyphs)
