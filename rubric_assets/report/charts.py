"""Drawing a chart with matplotlib, at the size that it has in a two-column paper."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text

from rubric_assets.report.results import Record, Results, arm_name

BLUE, ORANGE, GREY = "#2563a8", "#c8641e", "#7b8494"
COLUMN_INCHES, TEXT_INCHES = 3.2, 6.4
# matplotlib's own font has no Chinese, Japanese or Korean.
_FIRST_EAST_ASIAN = "\u2e80"
_OTHER_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
    "Microsoft YaHei",
)
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 8,
    "lines.markersize": 4.5,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3af",
    "legend.frameon": False,
}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    wide: bool
    files: dict[str, bytes]
    """By suffix."""


Drawing = Callable[[Results, Figure], str | None]
"""Draws on the figure and returns the caption, or None where there is nothing to draw."""


def draw(drawing: Drawing, results: Results, suffixes: Sequence[str]) -> Chart | None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # In SVG text stays text, so the browser finds a font for any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, files = Figure(layout="constrained"), {}
        if (caption := drawing(results, figure)) is None:
            return None
        for text in figure.findobj(Text):
            if max(text.get_text(), default="") >= _FIRST_EAST_ASIAN:
                text.set_fontfamily(["sans-serif", *sorted({*_OTHER_FONTS} & {*get_font_names()})])
        for suffix in suffixes:
            figure.savefig(out := io.BytesIO(), format=suffix, metadata=_UNDATED[suffix])
            figure.set_layout_engine("none")  # laying out takes most of the time
            files[suffix] = out.getvalue()
    return Chart(drawing.__name__, caption, figure.get_figwidth() > COLUMN_INCHES, files)


def grouped(rows: Sequence[Record], key: Callable[[Record], str]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def panels(
    figure: Figure, count: int, most_columns: int, height: float, extra: float = 0.4
) -> list[Axes]:
    """In even rows. They share their vertical axis, which is labelled at the left."""
    lines = -(-count // most_columns)
    columns = -(-count // lines)
    figure.set_size_inches(COLUMN_INCHES if count == 1 else TEXT_INCHES, extra + height * lines)
    grid = list(figure.subplots(lines, columns, sharey=True, squeeze=False).flat)
    for unused in grid[count:]:
        unused.remove()
    return grid[:count]


def dots(axes: Axes, rows: Sequence[Record | None], key: str) -> None:
    """A point and its interval for each row, from the top down."""
    for y, row in enumerate(rows):
        if row and row[key] is not None:
            colour = {"floor": GREY, "baseline": GREY, "imported": ORANGE}.get(
                row.get("origin", ""), BLUE
            )
            axes.plot(row[key], y, "o", color=colour)
            if row[f"{key}_low"] is not None:
                axes.plot([row[f"{key}_low"], row[f"{key}_high"]], [y, y], color=colour)
    axes.grid(axis="x", color="#e8ebef")
    axes.tick_params(axis="y", length=0)


def lines(figure: Figure, rows: Sequence[Record], x: str, y: str) -> Axes:
    """A line or a point for each setting, and a legend."""
    arms = grouped(rows, arm_name)
    names = list(map(printable, arms))
    columns = 2 if max(map(len, names)) <= 18 else 1
    (axes,) = panels(figure, 1, 1, 1.9, 0.2 + 0.17 * len(arms) / columns)
    drawn = [
        axes.plot([row[x] for row in part], [row[y] for row in part], marker=marker)[0]
        for part, marker in zip(arms.values(), cycle("osD^vPX"))
    ]
    figure.legend(
        drawn, names, loc="outside lower center", ncols=columns, handlelength=1, columnspacing=1
    )
    return axes


def stack(
    axes: Axes,
    arms: Sequence[str],
    rows: Sequence[Record],
    part: str,
    value: str,
    colours: dict[Any, str],
) -> None:
    found = {(arm_name(row), row[part]): row[value] for row in rows}
    left = [0.0] * len(arms)
    for name, colour in colours.items():
        widths = [found.get((arm, name), 0) for arm in arms]
        axes.barh(range(len(arms)), widths, left=left, color=colour, label=printable(str(name)))
        left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.set_xlim(0, 1)
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    label_rows(axes, arms)


def label_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(printable, names)))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def whole_scale(lowest: float) -> tuple[float, float]:
    """An axis fitted to the data would make a gap of 0.01 look large."""
    return min(lowest, 0) - 0.05, 1.05


def printable(text: str, longest: int = 28) -> str:
    """XML cannot hold control characters, and a long label would crowd out the chart."""
    text, half = "".join(filter(str.isprintable, text)), longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"
