import gzip
from itertools import pairwise

import pytest

from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import InputError
from tests.corpus.builders import document, tar, write, zipped

PROJECT = {
    "main.tex": document(
        "\\input{parts/one}\n%\\input{parts/old}", "\\usepackage{names}\\title{T}"
    ),
    "names.sty": "\\newcommand{\\ours}{ClipMean\\xspace}\\renewcommand{\\section}{\\@startsection}",
    "parts/one.tex": "\\section{Method} \\ours is \\input parts/two.tex",
    "parts/two.tex": "robust \\citep{doe}.",
    "parts/old.tex": "\\section{Old}",
    "main.bbl": "\\bibitem[Doe et~al.(2019)Doe and Roe]{doe} Doe.",
    "template.tex": document("\\section{How to format} " + "Text. " * 200),
}


@pytest.mark.parametrize(
    "pack",
    [
        lambda folder: write(folder / "p", PROJECT),
        lambda folder: write(folder / "p", PROJECT) / "main.tex",
        lambda folder: tar(folder / "2401.01234v2", PROJECT),
        lambda folder: zipped(folder / "p.zip", {f"top/{k}": v for k, v in PROJECT.items()}),
    ],
)
def test_inputs_and_macros_are_followed(tmp_path, pack):
    paper = read_paper(pack(tmp_path))
    assert paper.text == "# T\n\n## 1 Method\n\nClipMean is robust (Doe et al., 2019)."


def test_a_single_gzipped_file(read):
    assert read("p.gz", gzip.compress(document("Hello.").encode())).sections[0].text == "Hello."


def test_numbers_are_those_that_latex_gives(read):
    body = r"""
    \section{One} See Section~\ref{b}, \cref{t2}, \autoref{f}, \eqref{e}, \Cref{lem,app}, \ref{no}.
    \section*{Aside} \section[Short]{Two} \subsection{A} \subsection{B}\label{b}
    \begin{table}\caption{First}\end{table}
    \begin{figure}\begin{subfigure}{1cm}\caption{Left}\end{subfigure}\caption{All\label{f}}\end{figure}
    \begin{table*}[t]\caption{Second}\label{t2}\end{table*}
    \begin{equation*}z\end{equation*}
    \begin{align} a \\ b \nonumber \\ \begin{cases} c \\ d \end{cases} \label{e} \end{align}
    \begin{theorem}X\end{theorem} \begin{lemma}[Key]\label{lem}Y\end{lemma}
    \appendix \section{Three} \subsection{C}\label{app}
    """
    preamble = r"\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}"
    paper = read("p.tex", document(body, preamble))
    headings = [section.heading for section in paper.sections]
    assert headings == ["1 One", "Aside", "2 Two", "2.1 A", "2.2 B", "A Three", "A.1 C"]
    assert paper.sections[0].text == (
        "See Section 2.2, Table 2, Figure 1, (2), Lemma 2.2, Appendix A.1, ??."
    )
    for shown in ("Table 1: First", "Figure 1: All", "Table 2: Second", "Lemma 2.2 (Key). Y"):
        assert shown in paper.text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"5\% of $\alpha_{1}$ % hidden", r"5% of $\alpha_{1}$"),
        (r"a \iffalse b \ifx c \fi d \else e\fi", "a e"),
        ("a\\begin{comment}\nb\n\\end{comment}", "a"),
        (r"\url{http://localhost/a%20b} c", "http://localhost/a%20b c"),
        (r"\textcolor{red}{a} \href{x}{b} \textsl{c} \vspace{-2mm}\unknown{d}", "a b c d"),
        ("\\begin{verbatim}\nx = {1} % 2\n  y\n\\end{verbatim}", "x = {1} % 2\n  y"),
        (r"\newcommand{\p}[2][x]{#1+#2}\p{y} \p[a]{\p{b}}", "x+y a+x+b"),
        (r"\def\loop{again \loop}\loop", "again"),
        (
            r"\resizebox{1cm}{!}{\begin{tabular}{lcc}\toprule & \multicolumn{2}{c}{Acc} \\"
            r"\cmidrule(lr){2-3} \multirow{2}{*}{Ours} & \textbf{9.1} & 8 \\ \end{tabular}}",
            "| | Acc | |\n| Ours | 9.1 | 8 |",
        ),
    ],
)
def test_text(read, source, text):
    assert read("p.tex", document(source)).sections[0].text == text


@pytest.mark.parametrize("name", ["../secret", "link", "{root}/secret", "a/../../secret.tex"])
@pytest.mark.parametrize("entry", ["p", "p/main.tex"])
def test_input_stays_inside_the_source(tmp_path, name, entry):
    command = f"\\input{{{name.format(root=tmp_path)}}}"
    write(tmp_path, {"secret.tex": "CLASSIFIED", "p/main.tex": document(f"Text {command}")})
    (tmp_path / "p/link.tex").symlink_to(tmp_path / "secret.tex")
    text = read_paper(tmp_path / entry).text
    assert "CLASSIFIED" not in text
    assert "not in the source" in text


def test_a_file_that_inputs_itself_is_read_once(read):
    assert read("p.tex", document("Once \\input{p}")).sections[0].text == "Once"


def test_what_expands_without_bound_is_refused(tmp_path, read):
    names = "abcdefghij"
    macros = "".join(f"\\def\\{a}{{{(chr(92) + b) * 10}}}" for a, b in pairwise(names))
    with pytest.raises(InputError, match="expands beyond"):
        read("p.tex", document("\\a", macros))
    files = {f"{n}.tex": f"\\input{{{n + 1}}}" * 10 for n in range(9)} | {"9.tex": "x" * 5000}
    with pytest.raises(InputError, match="larger than the limit"):
        read_paper(write(tmp_path / "p", files | {"main.tex": document("\\input{0}")}))
    with pytest.raises(InputError, match="nested too deeply"):
        read("p.tex", document("{" * 5000 + "x" + "}" * 5000))
