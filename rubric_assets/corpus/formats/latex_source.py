"""A LaTeX project as one text: the main file with all that it inputs, and nothing outside it."""

import gzip
import posixpath
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus import lfs, limits, skipping
from rubric_assets.corpus.trees import Entry, File, open_tree
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE, decode, read_bytes

_SUFFIXES = (".tex", ".ltx", ".sty", ".bbl")
_MOST_NESTED = 20
_LIMIT = limits.PAPER_TEXT_MB * MEGABYTE
_LISTINGS = r"verbatim|Verbatim|lstlisting|minted"
_HIDDEN = re.compile(
    rf"\\begin\{{(?P<listing>{_LISTINGS})\*?\}}(?:\[[^\]]*\])?(?:\{{\w+\}})?"
    r"(?P<code>.*?)(?:\\end\{(?P=listing)\*?\}|\Z)"
    r"|\\verb\*?(?P<mark>[^\w\s])(?P<verb>[^\n]*?)(?P=mark)"
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)"
    r"|(?P<link>\\(?:url|href))\{(?P<address>[^{}\n#]*)\}|(?P<kept>\\[\\%])"
    r"|(?m:^[ \t]*%[^\n]*\n)|%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?",
    re.DOTALL,
)
_INPUT = re.compile(
    r"\\(?:input|include|subfile)\s*\{(?P<name>[^{}#]*)\}|\\input\s+(?P<bare>[\w./-]+)"
    r"|\\(?:sub)?import\*?\{(?P<folder>[^{}]*)\}\{(?P<imported>[^{}]*)\}"
)
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse)[a-zA-Z]*|else|fi)(?![a-zA-Z])")
# Code listings travel through the later steps as private-use characters.
_DISGUISE = {ord(character): 0xE000 + ord(character) for character in "\\{}[]$&%#_~^-`'\n "}


@dataclass(frozen=True)
class Source:
    text: str
    packages: str
    """The style files that come with it, for the macros that they define."""
    bibliography: str
    files: tuple[Path, ...]


def read_source(path: Path) -> Source:
    files = {name: _without_comments(text) for name, text in _files(path).items()}
    main = path.name if path.name in files and path.is_file() else _main(files, path)
    text = _Assembly(files, main, path).text(main, ())
    styles = {f"{posixpath.basename(package)}.sty" for package in _packages(text)}
    return Source(
        text,
        packages="\n".join(files[name] for name in files if posixpath.basename(name) in styles),
        bibliography="\n".join(files[name] for name in files if name.endswith(".bbl")),
        files=tuple((path if path.is_dir() else path.parent) / name for name in files)
        if path.is_dir() or path.name in files
        else (),
    )


def _files(path: Path) -> dict[str, str]:
    if path.is_file():
        data = read_bytes(path, limits.PAPER_MB)
        if not is_packed(data):
            return named_files(path)
        if data.startswith(b"\x1f\x8b") and (single := _single_file(path)) is not None:
            return {"main.tex": single}
    with open_tree(path, skipping.folder_reason) as entries:
        return _texts(entries, path)


def is_packed(data: bytes) -> bool:
    marks = (b"\x1f\x8b", b"PK\x03\x04", b"BZh9", b"\xfd7zXZ")
    return data.startswith(marks) or data[257:262] == b"ustar"


def _single_file(path: Path) -> str | None:
    """arXiv sends a paper of one file gzipped, with no tar around it."""
    try:
        with gzip.open(path) as stream:
            start = stream.read(512)
            data = b"" if b"\0" in start else start + stream.read(_LIMIT)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the archive is damaged or incomplete ({error})") from error
    if len(data) > _LIMIT:
        raise _too_large(path)
    return decode(data) if data else None


def _texts(entries: Iterable[Entry], path: Path) -> dict[str, str]:
    wanted = [
        entry
        for entry in entries
        if isinstance(entry, File)
        and entry.path.lower().endswith(_SUFFIXES)
        and not skipping.is_litter(entry.path)
    ]
    if sum(file.size for file in wanted) > _LIMIT:
        raise _too_large(path)
    texts = {}
    for file in wanted:
        with file.open() as stream:
            texts[file.path] = _decoded(stream.read(), f"{path}: {file.path}")
    return texts


def _decoded(data: bytes, where: str) -> str:
    if lfs.pointer(data):
        raise InputError(f"{where}: {lfs.ADVICE}")
    return decode(data)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path}: its LaTeX is larger than the limit of {limits.PAPER_TEXT_MB} MB")


def named_files(main: Path) -> dict[str, str]:
    """A loose `.tex` file and those that it names, as its folder may hold anything else."""
    root = main.parent.resolve()
    found = {main.name: decode(read_bytes(main, limits.PAPER_TEXT_MB))}
    waiting = [f"{main.stem}.bbl", *_named_in(main.name, found[main.name])]
    room = _LIMIT
    while waiting:
        name = waiting.pop()
        if name not in found and _lies_in(root, name):
            found[name] = _decoded(read_bytes(root / name, limits.PAPER_TEXT_MB), str(root / name))
            waiting += _named_in(name, found[name])
            room -= len(found[name])
        if room < 0:
            raise _too_large(main)
    return found


def _named_in(name: str, text: str) -> list[str]:
    text = _without_comments(text)
    inputs = [place for command in _INPUT.finditer(text) for place in _places(command, "", name)]
    return inputs + [f"{package}.sty" for package in _packages(text)]


def _packages(text: str) -> set[str]:
    lists = re.findall(r"\\usepackage(?:\[[^\]]*\])?\{([\w\s,/-]*)\}", text)
    return {name.strip() for names in lists for name in names.split(",")}


def _lies_in(root: Path, name: str) -> bool:
    if not name.endswith(_SUFFIXES) or name.startswith(("/", "../")) or len(name) > 200:
        return False
    return (root / name).is_file() and (root / name).resolve().is_relative_to(root)


def _places(command: re.Match[str], root: str, including: str) -> list[str]:
    """Where the file may lie: TeX looks from the main file, `import` from the including one."""
    name = command["name"] or command["bare"] or ""
    name = posixpath.join(command["folder"] or "", command["imported"] or name).strip(' "')
    return [
        posixpath.normpath(posixpath.join(folder, name + ending))
        for folder in (root, posixpath.dirname(including))
        for ending in (".tex", "")
    ]


def _main(files: dict[str, str], path: Path) -> str:
    documents = [
        name
        for name, text in files.items()
        if re.search(r"\\begin\s*\{document\}", text) and not name.endswith(".sty")
    ] or [name for name, text in files.items() if name.endswith(".tex") and "\\section" in text]
    if not documents:
        raise InputError(f"{path}: it holds no LaTeX file with \\begin{{document}}")

    def rank(name: str) -> tuple[bool, int]:
        # A conference's template often lies beside the paper, and may be the longer.
        named = Path(name).stem.lower() in ("main", "paper", "ms")
        return named, len(_Assembly(files, name, path).text(name, ()))

    return max(sorted(documents), key=rank)


class _Assembly:
    def __init__(self, files: dict[str, str], main: str, path: Path) -> None:
        self._files = {name.lower(): text for name, text in files.items()} | files
        self._root = posixpath.dirname(main)
        self._path = path
        self._room = _LIMIT

    def text(self, name: str, including: tuple[str, ...]) -> str:
        text = self._files[name]
        self._room -= len(text) + 200
        if self._room < 0 or len(including) > _MOST_NESTED:
            raise _too_large(self._path)
        if including and "\\begin{document}" in text and "\\documentclass" in text:
            text = text.partition("\\begin{document}")[2].partition("\\end{document}")[0]
        text = text.partition("\\endinput")[0]
        if "\\end{document}" in text:
            text = text.partition("\\end{document}")[0] + "\\end{document}"
        return _INPUT.sub(lambda command: self._input(command, (*including, name)), text)

    def _input(self, command: re.Match[str], including: tuple[str, ...]) -> str:
        places = _places(command, self._root, including[-1])
        for place in (*places, *map(str.lower, places)):
            if place in self._files:
                return "" if place in including else self.text(place, including) + "\n"
        # Said in the text, so that neither a reader nor a model takes the paper for whole.
        return f" (not in the source: {_literal(places[0])}) "


def _without_comments(text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        if match["listing"]:
            return f"\n\n{_literal(match['code'].strip(chr(10)))}\n\n"
        if match["link"]:
            return match["link"] + "{" + _literal(match["address"].replace("\\", "")) + "}"
        return _literal(match["verb"] or "") or match["kept"] or ""

    return _without_false_branches(_HIDDEN.sub(replacement, text))


def _literal(text: str) -> str:
    """Text that no later step takes for LaTeX."""
    return text.translate(_DISGUISE)


def restore_literals(text: str) -> str:
    return text.translate({disguise: code for code, disguise in _DISGUISE.items()})


def _without_false_branches(text: str) -> str:
    kept, done, depth, start = [], 0, 0, 0
    for match in _CONDITIONAL.finditer(text):
        if not depth and match[1] == "iffalse":
            depth, start = 1, match.start()
        elif depth and match[1].startswith("if"):
            depth += 1
        elif depth and (match[1] == "fi" or depth == 1):
            depth -= 1
            if not depth:
                kept.append(text[done:start])
                done = match.end()
    return "".join(kept) + text[done:]
