"""Whether a paper's numbers and table rows come through unchanged from another format.

    python -m benchmarks.paper_numbers FORMATS PAPERBENCH_PAPERS [--misses] [--libraries]

FORMATS holds PDFs and folders of LaTeX whose names start with the id of a PaperBench paper. What
is expected is cut from PaperBench's `paper.md` here, without the product's readers.
`--libraries` also measures pdfplumber and pandoc, after `pip install pdfplumber pypandoc_binary`.
"""

import argparse
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.papers import pairs
from rubric_assets.corpus.reading import read_paper

_NUMBER = re.compile(r"(?:(?<![\w)\]}.-])-)?\d+(?:\.\d+|,\d{3}(?!\d))*(?:\^-?\d+)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LAYOUT = re.compile(
    r"!\[[^\]]*\]\([^)]*\)|\\cline *\{[^}]*\}|\\multirow(?:\[\w\])?\{[^}]*\}\{[^}]*\}"
    r"|\\multicolumn\{\d+\}\{[^}]*\}|\\begin\{(?:tabular|array)\}(?:\[\w\])?\{[^}]*\}"
)
Row = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Kept:
    numbers: Counter[str]
    """Those expected, each as often as it stands in the paper."""
    lost_numbers: Counter[str]
    rows: list[Row]
    lost_rows: list[Row]
    """No line has these values in these cells."""
    lost_lines: list[Row]
    """No line has these values even in their order, whatever parts them."""

    def shares(self) -> tuple[float, float, float]:
        return (
            1 - self.lost_numbers.total() / self.numbers.total(),
            1 - len(self.lost_lines) / len(self.rows),
            1 - len(self.lost_rows) / len(self.rows),
        )


def numbers(text: str) -> list[str]:
    """With sign and exponent: `10^{-3}` is one number, and `103` another."""
    text = re.sub(
        "[⁰¹²³⁴-⁹⁻]+", lambda raised: "^" + unicodedata.normalize("NFKC", raised[0]), text
    )
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    # Mathpix spaces out bold digits.
    text = re.sub(r"\\mathbf\{([-\d. \\%]+)\}", lambda bold: bold[1].replace(" ", ""), text)
    text = re.sub(r"\^[{(](-?\d+)[})]", r"^\1", text.replace("{,}", ","))
    return _NUMBER.findall(re.sub(r"-\{(?=\d)", "-", text))


def values(cells: list[str]) -> Row:
    """From the first cell with a value to the last. One without any is an empty tuple."""
    plain = (re.sub(r"\\[a-zA-Z]+", "", cell) for cell in cells)
    row = [
        () if re.search(r"[A-Za-z]{2}|[A-Za-z]\d", text) else tuple(numbers(cell))
        for cell, text in zip(cells, plain, strict=True)
    ]
    filled = [at for at, cell in enumerate(row) if cell]
    return tuple(row[filled[0] : filled[-1] + 1]) if len(filled) > 1 else ()


def expected(markdown: Path) -> tuple[Counter[str], list[Row]]:
    text = markdown.read_text(encoding="utf-8")
    text = re.sub(r"(?s)\\section\*\{References\}.*?(?=\\section|\\begin\{tab|\Z)", "", text)
    text = _LAYOUT.sub("", text)
    lines = (line for line in text.split("\n") if " & " in line and line.rstrip().endswith("\\\\"))
    formulas = "".join(re.findall(r"(?s)\$\$.*?\$\$|\\\[.*?\\\]", text))
    rows = [values(line.split("&")) for line in lines if line not in formulas]
    # Without the years of citations, which a source without its bibliography does not hold.
    return Counter(n for n in numbers(text) if not _YEAR.fullmatch(n)), list(filter(None, rows))


def measure(text: str, file: Path, markdown: Path) -> Kept:
    wanted, rows = expected(markdown)
    if file.is_dir():
        # A source may be of another version: what it does not hold cannot come through.
        source = "\n".join(path.read_text(encoding="utf-8") for path in file.rglob("*.tex"))
        source = re.sub(r"(?<!\\)%.*", "", source)
        typed = Counter(numbers(source))
        wanted &= typed
        typed_rows = [numbers(row) for row in source.split("\\\\")]
        rows = [row for row in rows if any(_within(_flat(row), each) for each in typed_rows)]
    lines = [line for line in text.split("\n") if re.search(r"\d", line)]
    in_cells = [values(re.split(r"(?<!\\)\|", line)) for line in lines if line.startswith("|")]
    in_lines = [numbers(line) for line in lines]
    return Kept(
        numbers=wanted,
        lost_numbers=wanted - Counter(numbers(text)),
        rows=rows,
        lost_rows=[row for row in rows if not any(_within(row, each) for each in in_cells)],
        lost_lines=[row for row in rows if not any(_within(_flat(row), e) for e in in_lines)],
    )


def _flat(row: Row) -> list[str]:
    return [number for cell in row for number in cell]


def _within(part: Row | list[str], whole: Row | list[str]) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


def by_library(file: Path) -> str:
    if file.is_dir():
        import pypandoc

        options = ["--wrap=none"]
        return pypandoc.convert_file(file / "main.tex", "gfm", extra_args=options, cworkdir=file)
    import pdfplumber

    by_text = {"vertical_strategy": "text", "horizontal_strategy": "text", "text_x_tolerance": 1.5}
    parts = []
    with pdfplumber.open(file) as document:
        for page in document.pages:
            parts.append(page.extract_text(x_tolerance=1.5, use_text_flow=True))
            # Both of its ways to find tables, and a row counts if either has it.
            for table in page.extract_tables() + page.extract_tables(by_text):
                parts += ["|" + "|".join(cell or "" for cell in row) + "|" for row in table]
    return "\n".join(parts)


def main(formats: Path, papers: Path, misses: bool, libraries: bool) -> None:
    readers: dict[str, Callable[[Path], str]] = {"ours": lambda file: read_paper(file).text}
    readers |= {"library": by_library} if libraries else {}
    print("| File | Reader | Numbers | Rows in order | Rows in cells | Counts | s |")
    print("|---" * 7 + "|")
    for file, markdown in pairs(formats.resolve(), papers):
        for name, reader in readers.items() if file.suffix != ".md" else ():
            start = time.perf_counter()
            try:
                text = reader(file)
            except RuntimeError as error:
                print(f"| {file.name} | {name} | fails: {' '.join(str(error).split())[:200]} |")
                continue
            seconds = time.perf_counter() - start
            kept = measure(text, file, markdown)
            shares = " | ".join(f"{share:.3f}" for share in kept.shares())
            counts = f"{kept.numbers.total()}, {len(kept.rows)}"
            print(f"| {file.name} | {name} | {shares} | {counts} | {seconds:.1f} |")
            if misses:
                print(dict(kept.lost_numbers), *kept.lost_rows, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("formats", type=Path)
    parser.add_argument("papers", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--libraries", action="store_true")
    main(**vars(parser.parse_args()))
