"""The expected texts are what the typeset page shows."""

import json

import pytest

from rubric_assets.corpus.reading import read_paper
from tests.corpus.builders import document, tar, write

SWITCHES = [
    (r"\newtoggle{a}\newbool{b}", r"\ifboolexpr{togl {a} or (not bool {b})}{x}{y}", "x"),
    (r"\newif\iflong", r"\iflong a\else b\fi", "b"),
    (r"\newif\iflong\longtrue", r"0.\iflong 5\else 1\fi", "0.5"),
    (r"\newif\ifa\newif\ifb\atrue", r"\ifa\ifb 1\else 2\fi\else\ifb 3\else 4\fi\fi", "2"),
    (r"\newif\ifa", r"{\atrue}\ifa 1\else 2\fi{\global\atrue}\ifa 3\fi", "23"),
    (r"\newif\ifa", r"\unless\ifa x\fi", "x"),
    (r"\let\ifdraft\iffalse", r"\ifdraft a\else b\fi", "b"),
    ("", "a \\if 0\nb $x \\iff y$ \\fi c", "a c"),
    (r"\newcommand{\blind}{1}", r"\if1\blind a\fi\if0\blind b\fi", "a"),
    (r"\def\v{2}", r"\ifnum\v>1 a\else b\fi\ifnum\v=3 c\fi\ifodd\v d\fi", "a"),
    (r"\newcount\notes\notes=1", r"\ifnum\notes=1 a\else b\fi", "a"),
    ("", r"\ifcase 2 a\or b\or c\else d\fi", "c"),
    (r"\def\arxiv{}", r"\ifdefined\arxiv a\else b\fi\ifx\other\undefined c\else d\fi", "ac"),
    (r"\def\x{long}\def\y{long}", r"\ifx\x\y a\else b\fi", "a"),
    ("", r"\expandafter\ifx\csname nothing\endcsname\relax a\else b\fi", "a"),
    (r"\newtoggle{t}\toggletrue{t}", r"\iftoggle{t}{a}{b}\nottoggle{t}{c}{d}", "ad"),
    (r"\newbool{t}\setbool{t}{true}", r"\ifbool{t}{a}{b}\ifdef{\no}{c}{d}", "ad"),
    (r"\newboolean{t}", r"\ifthenelse{\boolean{t} \OR \NOT \equal{x}{y}}{a}{b}", "a"),
    (r"\newcounter{n}\setcounter{n}{3}", r"\ifthenelse{\value{n} > 2}{a}{b}", "a"),
    (r"\def\k{\ifmmode k\else $k$\fi}", r"\k, $a$$\k$, $$\k$$", "$k$, $a$$k$,\n$$k$$"),
    (
        r"\excludecomment{old}\includecomment{new}",
        r"\begin{old}a\end{old}\begin{new}b\end{new}",
        "b",
    ),
]
DEFINITIONS = [
    (
        r"\newenvironment{t}{\begin{tabular}{ll}}{\end{tabular}}",
        r"\begin{t}a & 1\end{t} b",
        "| a | 1 | b",
    ),
    (r"\newcount\n\n=3\advance\n by 2", r"\the\n", "5"),
    (r"\newcommand{\lr}{0.1}", r"\lr{} \renewcommand{\lr}{0.2}\lr", "0.1 0.2"),
    (r"\newcommand{\lr}{0.1}\providecommand{\lr}{0.2}", r"\lr", "0.1"),
    (r"\def\lr{0.1}", r"{\def\lr{0.2}\lr} \lr", "0.2 0.1"),
    (r"\def\a{1}\let\b\a\edef\c{\a}\def\a{2}", r"\a, \b, \c", "2, 1, 1"),
    (r"\newif\ifa\ifa\def\n{9}\else\def\n{7}\fi", r"\n", "7"),
    (r"\def\range(#1,#2){#1 to #2}", r"\range(10,20)", "10 to 20"),
    (r"\NewDocumentCommand\r{s O{5} m}{#3/#2\IfBooleanT{#1}{!}}", r"\r{1} \r*[6]{2}", "1/5 2/6!"),
    (r"\makeatletter\def\@lr{0.3}\def\lr{\@lr}\makeatother", r"\lr", "0.3"),
    (r"\expandafter\def\csname a1\endcsname{91}", r"\csname a1\endcsname", "91"),
    (
        r"\newenvironment{note}[1]{Note #1:}{Done.}",
        r"\begin{note}{2} a \end{note}",
        "Note 2: a Done.",
    ),
    (
        r"\NewEnviron{hide}{}\NewEnviron{two}{\BODY\BODY}",
        r"\begin{hide}a\end{hide}\begin{two}b\end{two}",
        "bb",
    ),
    (r"\newcounter{q}\def\q{\stepcounter{q}Q\theq}", r"\q, \q", "Q1, Q2"),
    (r"\newacronym{rl}{RL}{reward learning}", r"\gls{rl}, \gls{rl}", "reward learning (RL), RL"),
    ("", r"\foreach \n in {1, 2}{Run \n. }", "Run 1. Run 2."),
]
NOTATION = [
    ("", r"\textless5, \textminus5, $\ding{51}$, 5\char37", "<5, −5, $✓$, 5%"),
    ("", r"\citep[see][Table 3]{a} \cite[p. 5]{b}", "(see a, Table 3) (b, p. 5)"),
    ("", r"10\textsuperscript{5} x\textsuperscript{2}y H\textsubscript{2}O", "10^5 x^{2}y H_{2}O"),
    ("", r"2\nicefrac{1}{2} and \sfrac{a+b}{8}", "2 1/2 and (a+b)/8"),
    ("", r"91.3{\tiny 0.2} 91.3\tnote{1} 1\hspace{1em}2", "91.3 0.2 91.3^1 1 2"),
    ("", r"\SI{5}{\milli\second}, \num{1e-3}, \numrange{10}{20}", "5 ms, 1e-3, 10 to 20"),
    ("", r"\qtyrange{1}{5}{\giga\byte} \si{\meter\per\second\squared}", "1 to 5 GB m/s^2"),
    ("", r"\SI{30}{\percent} \ang{90} 3--5", "30 % 90° 3–5"),
    ("", r"\ding{51}\ding{55}\ding{172} \checkmark\ \XSolidBrush", "✓✗① ✓ ✗"),
    ("", r"\sout{5}10 \replaced{3}{4}", "(struck out: 5) 10 3"),
    (
        "",
        r"\begin{tblr}{lll}\toprule[1pt] & a & \\ \hhline{===} b & & 1 \end{tblr}",
        "| | a | |\n| b | | 1 |",
    ),
]


@pytest.mark.parametrize(("preamble", "body", "text"), SWITCHES + DEFINITIONS + NOTATION)
def test_text(read, preamble, body, text):
    paper = read("p.tex", document(body, preamble))
    assert paper.sections[0].text.split() == text.split()
    assert not paper.unread


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        (
            r"\SetKwInOut{Input}{Input}\SetKwFunction{Clip}{Clip}\Input{g}"
            r"\For{i = 1 \KwTo n}{\uIf{a}{\Clip{g}\;}\ElseIf{b}{stop\tcp*{why}}}"
            r"\Repeat{done}{go\;}",
            "Input: g; for i = 1 to n do; if a then; Clip(g); else if b then; stop (comment: why); "
            "end if; end for; repeat; go; until done",
        ),
        (
            r"\begin{algorithmic}\WHILE{\NOT a \OR b}\STATE 1 \STATE 2\ENDWHILE\RETURN \FALSE"
            r"\end{algorithmic}",
            "while not a or b do; 1; 2; end while; return false",
        ),
        (
            r"\begin{algorithmic}[1]\Function{F}{x}\If{a}\State \Return \Call{G}{x}\Else\State b"
            r"\EndIf\EndFunction\end{algorithmic}",
            "function F(x); if a then; return G(x); else; b; end if; end function",
        ),
    ],
)
def test_pseudocode_keeps_its_words_and_steps(read, body, steps):
    text = read("p.tex", document(rf"\begin{{algorithm}}{body}\end{{algorithm}}")).sections[0].text
    assert text.split("\n") == [f"- {step}" for step in steps.split("; ")]


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        (r"\newcommand{\piece}[1]{\input{parts/#1}}", r"\piece{a}"),
        (r"\def\folder{parts}", r"\input\folder/a "),
        (r"\makeatletter\def\input@path{{none/}{parts/}}\makeatother", r"\input{a}"),
        ("", r"\import{parts/}{via}"),
        (r"\includeonly{parts/a}", r"\include{parts/a}\include{parts/b}"),
        ("", r"\IfFileExists{parts/c.tex}{\input{parts/c}}{\input{parts/a}}"),
        (r"\usepackage[final]{own}", r"Rate \rate."),
    ],
)
@pytest.mark.parametrize("entry", ["", "main.tex"])
def test_inputs_are_found_as_tex_finds_them(tmp_path, preamble, body, entry):
    files = {
        "main.tex": document(body, preamble),
        "parts/a.tex": "Rate 0.01.\\endinput Rate 0.5.",
        "parts/b.tex": "Rate 0.5.",
        "parts/via.tex": r"\input{a}",
        "own.sty": r"\newif\if@final\DeclareOption{final}{\@finaltrue}\ProcessOptions\relax"
        r"\if@final\def\rate{0.01}\else\def\rate{0.5}\fi",
    }
    paper = read_paper(write(tmp_path, files) / entry)
    assert (paper.sections[0].text, paper.unread) == ("Rate 0.01.", ())


def test_the_files_that_were_read_are_listed(tmp_path):
    files = {"p.tex": document(r"\input{a}"), "a.tex": "A", "b.tex": "B", "p.addendum.md": "C"}
    paper = read_paper(write(tmp_path, files) / "p.tex")
    assert {file.name for file in paper.files} == {"p.tex", "a.tex", "p.addendum.md"}


def _listed(*usages):
    return json.dumps({"sources": [{"filename": n, "usage": u} for n, u in usages]})


@pytest.mark.parametrize(
    ("readme", "texts", "unread"),
    [
        ({}, ["Short."], True),
        ({"00README.XXX": "z.tex toplevelfile\nsupp.tex ignore"}, ["Short."], False),
        ({"00README.json": _listed(("supp.tex", "toplevel"))}, ["The longer one."], True),
        (
            {"00README.json": _listed(("z.tex", "toplevel"), ("supp.tex", "toplevel"))},
            ["Short.", "The longer one."],
            False,
        ),
    ],
)
def test_the_main_file_is_the_one_that_arxiv_takes(tmp_path, readme, texts, unread):
    files = {"z.tex": document("Short."), "supp.tex": document("The longer one."), **readme}
    paper = read_paper(tar(tmp_path / "p.tar.gz", files))
    assert [section.text for section in paper.sections] == texts
    assert bool(paper.unread) == unread


@pytest.mark.parametrize(
    ("body", "named", "marked"),
    [
        (r"\input{results}", "results.tex", True),
        (r"\lstinputlisting{train.py}", "train.py", True),
        (r"\includepdf[pages=-]{more.pdf}", "more.pdf", True),
        (r"\begin{table}\includegraphics{scores.png}\end{table}", "scores.png", True),
        (r"\ifcameraready Nine epochs.\fi", r"\ifcameraready", True),
        (r"\ourmodel{} wins", r"\ourmodel", False),
        (r"\ref{gone}", "gone", False),
    ],
)
def test_what_is_not_read_is_named(rubrics, tmp_path, body, named, marked):
    write(tmp_path, {"p.tex": document(f"Text. {body}")})
    printed = json.loads(rubrics("paper", "p.tex", "--json").stdout)
    assert [named in sentence for sentence in printed["unread"]] == [True]
    assert (named in printed["sections"][0]["text"]) == marked
    assert printed["unread"][0] in rubrics("paper", "p.tex").stdout


def test_numbers_take_the_form_that_the_authors_give_them(read):
    body = r"""\section{One}\begin{equation}a\end{equation}\section{Two}\ref{e}, \ref{t}
    \begin{equation}b\label{e}\end{equation}
    \appendix\renewcommand{\thetable}{S\arabic{table}}\renewcommand\thesection{S\Roman{section}}
    \section{More}\subsection{Most}\begin{table}\caption{X}\label{t}\end{table}"""
    paper = read("p.tex", document(body, r"\numberwithin{equation}{section}"))
    assert [section.heading for section in paper.sections[2:]] == ["SI More", "SI.1 Most"]
    assert paper.sections[1].text == "2.1, S1 $$b$$ (2.1)"
    assert paper.sections[3].text == "Table S1: X"
