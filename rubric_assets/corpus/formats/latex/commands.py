"""The arguments of the LaTeX commands and environments that papers use, and what each shows.

`{` is a required argument, `[` an optional one and `*` an optional star.
"""

from functools import cache

from pylatexenc import latexwalker, macrospec

from rubric_assets.corpus.formats.scripts import lowered, raised


def _by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: arguments for arguments, names in groups.items() for name in names.split()}


SILENT = _by_name(
    {
        "": "maketitle centering hline tableofcontents xspace verb",
        "*{": "vspace hspace",
        "*[{": "includegraphics captionsetup rowcolor cellcolor color bibliography nocite todo "
        "bibliographystyle thispagestyle pagestyle icmltitlerunning printAffiliationsAndNotice "
        "cline phantom vphantom hphantom index thanks date usepackage "
        "addbibresource lstset hypersetup tcbset graphicspath linespread marginpar",
        "[{{": "rule setlength addtolength addtocounter icmlsetsymbol fontsize addtocontents "
        "icmlcorrespondingauthor markboth",
        "{{{": "definecolor addcontentsline specialrule",
        "[": "addlinespace linebreak pagebreak toprule midrule bottomrule",
    }
)
# These show their last argument alone.
WRAPPERS = _by_name(
    {
        "[{": "makecell thead shortstack mbox fbox texttt textsf textsc textrm textup textnormal "
        "text textbf textit emph underline url hyperref",
        "[{{": "textcolor colorbox rotatebox scalebox raisebox parbox href hyperlink adjustbox",
        "*{{{": "resizebox",
        "[{[{[{": "multirow",
        "[[{": "makebox",
    }
)
SECTIONS = ("chapter", "section", "subsection", "subsubsection")
NUMBERED = ("section", "subsection", "table", "figure", "equation", "algorithm")
CITATIONS = (
    "cite",
    "citep",
    "citet",
    "citealp",
    "citealt",
    "citeauthor",
    "citeyear",
    "citeyearpar",
    "Citet",
    "Citep",
    "newcite",
    "parencite",
    "textcite",
    "autocite",
    "shortcite",
)
REFERENCES = ("ref", "eqref", "autoref", "Autoref", "cref", "Cref", "subref", "vref")
OTHERS = _by_name(
    {
        "*[{": " ".join((*SECTIONS, *REFERENCES, "paragraph subparagraph caption footnote label")),
        "*[[{": " ".join(CITATIONS),
        "*{[{": "captionof",
        "*{{": "counterwithin numberwithin",
        "{{": "texorpdfstring setcounter icmlauthor icmlaffiliation "
        # The expansion writes these two, for a counter's value and for a new `\thetable`.
        "countervalue counterform",
        "{{{": "multicolumn",
        "[{": "title icmltitle author ensuremath textsuperscript",
        "[[{": "subfloat subfigure",
        "[": "item",
        "": "appendix appendices par and And AND",
    }
)
RESERVED = frozenset({*SILENT, *WRAPPERS, *OTHERS, "begin", "end", "\\"} - {"And", "AND"})
"""Their usual meaning is wanted, however a style or an author sets them."""

SIZES = frozenset(
    _by_name({"": "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"})
)
# These show nothing, unless the authors give the name another meaning.
LAYOUT = dict.fromkeys(SIZES, "") | _by_name(
    {
        "": "bf it rm sf tt sc sl em bfseries itshape rmfamily sffamily ttfamily scshape slshape "
        "upshape mdseries normalfont selectfont boldmath unboldmath noindent indent newpage "
        "clearpage cleardoublepage onecolumn twocolumn hfill vfill hfil vfil hss smallskip medskip "
        "bigskip raggedright raggedleft raggedbottom flushbottom sloppy fussy relax ignorespaces "
        "unskip leavevmode nobreak allowbreak break strut null FloatBarrier balance linenumbers "
        "nolinenumbers begingroup endgroup bgroup egroup arraybackslash endhead endfirsthead "
        "endfoot endlastfoot hrule hrulefill dotfill vrule vline phantomsection qed qedhere "
        "printbibliography listoffigures listoftables frontmatter mainmatter backmatter "
        "IEEEpeerreviewmaketitle DontPrintSemicolon SetAlgoLined SetAlgoNoLine SetAlgoVlined "
        "SetAlgoNoEnd LinesNumbered BlankLine Indp Indm nl textwidth linewidth columnwidth "
        "textheight baselineskip onehalfspacing doublespacing singlespacing icmlEqualContribution "
        "morecmidrules newblock useshortskip frenchspacing today - / @ !",
        "[": "hdashline nopagebreak nolinebreak allowdisplaybreaks footnotemark startcontents",
        "{": "hhline cdashline Xhline noalign theoremstyle setstretch pagenumbering "
        "enlargethispage fontfamily fontseries fontshape sisetup tikzset pgfplotsset "
        "printAffiliations selectlanguage urlstyle setcitestyle needspace SetCommentSty "
        "SetTblrInner newlength pagecolor",
        "[{": "arrayrulecolor columncolor setlist SetCell SetRow",
        "{{": "Xcline colorlet settowidth",
        "{[{": "newcolumntype",
        "[{{{": "rowcolors printcontents crefname Crefname",
    }
)
# What these show, from their arguments.
FORMS = {
    **dict.fromkeys(("sout", "st", "xout"), ("{", " (struck out: {0}) ")),
    **dict.fromkeys(("diagbox", "backslashbox", "slashbox"), ("[{{", "{1} \\ {2}")),
    **dict.fromkeys(("newline", "enspace", "enskip", "thinspace"), ("", " ")),
    "textsubscript": ("{", lowered("{0}")),
    "tnote": ("{", raised("{0}")),
    "textcircled": ("{", "({0})"),
    "footnotetext": ("[{", " ({1})"),
    "tablefootnote": ("[{", " ({1})"),
    "enquote": ("*{", "“{1}”"),
    "added": ("[{", "{1}"),
    "replaced": ("[{{", "{1}"),
    "deleted": ("[{", ""),
    "fcolorbox": ("{{{", "{2}"),
    "hypertarget": ("{{", "{1}"),
    "subcaption": ("*[{", " {2} "),
    "subcaptionbox": ("*[{[[{", " {2} {5} "),
}
FRACTIONS = _by_name({"[{{": "sfrac nicefrac"})
QUANTITIES = {
    **dict.fromkeys(("num", "tablenum", "numprint", "numlist"), "n"),
    **dict.fromkeys(("SI", "qty", "SIlist", "qtylist"), "nu"),
    **dict.fromkeys(("SIrange", "qtyrange"), "nnu"),
    **dict.fromkeys(("si", "unit"), "u"),
    "numrange": "nn",
    "ang": "n",
}
"""siunitx's commands, and whether each argument is a number or a unit."""
# What these set comes from a file that is not LaTeX.
EMBEDDED = _by_name(
    {
        "[{": "includepdf includesvg pgfplotstabletypeset csvautotabular csvautobooktabular "
        "csvautolongtable DTLdisplaydb",
        "*[{{{": "csvreader",
    }
)
KNOWN = frozenset({*RESERVED, *LAYOUT, "And", "AND"})

TABULARS = (
    *("tabular", "tabularx", "tabulary", "longtable", "tblr", "longtblr", "talltblr", "tabu"),
    *("longtabu", "supertabular", "xtabular", "xltabular", "NiceTabular", "NiceTabularX"),
)
FORMULAS = ("equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat")
DRAWINGS = ("tikzpicture", "pgfpicture", "picture")
UNSHOWN = (*DRAWINGS, "CCSXML", "filecontents")
ENVIRONMENTS = _by_name(
    {
        "[": "figure figure* table table* algorithm algorithm* algorithmic itemize enumerate "
        "description tcolorbox mdframed proof sidewaystable sidewaysfigure",
        "[{": "tabular longtable tblr longtblr talltblr tabu longtabu supertabular xtabular "
        "subfigure subtable multicols adjustbox spacing",
        "{[{": "tabular* tabularx tabulary xltabular",
        "[{[": "NiceTabular",
        "{[{[": "NiceTabularX NiceTabular*",
        "[[[{": "minipage",
        "[{[{": "wrapfigure wraptable",
    }
)
RESERVED_ENVIRONMENTS = frozenset(
    {*ENVIRONMENTS, *FORMULAS, "document", "abstract", "thebibliography", "appendices"}
)


@cache
def parsing_context(theorems: frozenset[str]) -> macrospec.LatexContextDb:
    context = latexwalker.get_default_latex_context_db()
    environments = ENVIRONMENTS | dict.fromkeys(theorems, "[")
    macros = (
        LAYOUT
        | {name: arguments for name, (arguments, _) in FORMS.items()}
        | {name: "[" + "{" * len(kinds) for name, kinds in QUANTITIES.items()}
        | (FRACTIONS | EMBEDDED | SILENT | WRAPPERS | OTHERS)
    )
    context.add_context_category(
        "papers",
        prepend=True,
        macros=[macrospec.MacroSpec(*item) for item in macros.items()],
        environments=[macrospec.EnvironmentSpec(*item) for item in environments.items()],
    )
    return context
