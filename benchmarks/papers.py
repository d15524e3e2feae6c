"""How much of a paper comes through from each file format.

    python -m benchmarks.papers FORMATS PAPERBENCH_PAPERS

FORMATS holds files or folders whose names start with the id of a PaperBench paper. The expected
text is cut from PaperBench's `paper.md` here, without the product's readers.
"""

import re
import sys
import time
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import fuzz

from rubric_assets.corpus.reading import read_paper

_SECTION = re.compile(r"^\\(?:sub)*section\*?\{(.*)\}", re.MULTILINE)
_NUMBERED = re.compile(r"((?:\d+|[A-Z])(?:\.\d+)*)\.? +(.+)")
_FORMULA = re.compile(
    r"\$\$.*?\$\$|\$[^$\n]*\$|!\[\]\(.*?\)|\\(?:begin|end)\{\w+\}|\\\w+", re.DOTALL
)


@dataclass(frozen=True)
class Recall:
    words: float
    """Of the words before the references, formulas left out: the share that occur in the result."""
    counted: float
    """The same, but a word that stands there five times has to come through five times."""
    in_source: float | None
    """`counted` for the file's raw text, which may be of another version of the paper."""
    headings: float
    """Of the numbered headings before the references, by name."""
    numbers: float
    """Of all numbered headings, the appendix's too, by name and number."""


def measure(file: Path, expected: Path) -> Recall:
    paper = read_paper(file)
    whole = unicodedata.normalize("NFKC", expected.read_text(encoding="utf-8"))
    body = whole.partition("\\section*{References}")[0]
    wanted = _words(_FORMULA.sub(" ", body))
    found = [_split(section.heading) for section in paper.sections]

    def share(text: str, same_number: bool) -> float:
        headings = [_split(h) for h in _SECTION.findall(text) if re.match(r"(\d+|[A-Z])\.", h)]
        return sum(
            any(
                fuzz.ratio(name, other) >= 85 and (number == n or not same_number)
                for n, other in found
            )
            for number, name in headings
        ) / len(headings)

    got, raw = _words(paper.text), _words(_raw_text(file))
    return Recall(
        words=sum(count for word, count in wanted.items() if word in got) / wanted.total(),
        counted=(wanted & got).total() / wanted.total(),
        in_source=(wanted & raw).total() / wanted.total() if raw else None,
        headings=share(body, same_number=False),
        numbers=share(whole, same_number=True),
    )


def _raw_text(file: Path) -> str:
    if file.is_dir():
        sources = (path.read_text(encoding="utf-8") for path in file.rglob("*.tex"))
        return re.sub(r"(?<!\\)%.*", "", "\n".join(sources))
    text = file.read_text(encoding="utf-8") if file.suffix == ".md" else ""
    return re.sub(r"(?s)# References.*?\n# ", "", text)


def pairs(formats: Path, papers: Path) -> list[tuple[Path, Path]]:
    return [
        (file, paper / "paper.md")
        for file in sorted(formats.iterdir())
        for paper in sorted(papers.iterdir())
        if file.name.startswith(paper.name)
    ]


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z]{2,}", unicodedata.normalize("NFKC", text).lower()))


def _split(heading: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(re.sub(r"^((?:\d+\.)+)(?=[A-Z])", r"\1 ", heading))
    number, name = match.groups() if match else ("", heading)
    return number, re.sub(r"\\[a-z]+|[^a-z0-9]", "", name.lower())


def main(formats: Path, papers: Path) -> None:
    print(
        "| File | Words | Counted | In source | Headings | With numbers | CPU s |\n"
        + "|---" * 7
        + "|"
    )
    for file, expected in pairs(formats, papers):
        start = time.process_time()
        recall = measure(file, expected)
        shares = " | ".join(
            "–" if share is None else f"{share:.3f}" for share in vars(recall).values()
        )
        print(f"| {file.name} | {shares} | {time.process_time() - start:.1f} |")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
