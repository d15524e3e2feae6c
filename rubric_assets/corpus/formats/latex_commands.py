"""The arguments of the LaTeX commands and environments that papers use, and what each shows.

`{` is a required argument, `[` an optional one and `*` an optional star.
"""

from functools import cache

from pylatexenc import latexwalker, macrospec


def _by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: arguments for arguments, names in groups.items() for name in names.split()}


SILENT = _by_name(
    {
        "": "maketitle centering toprule midrule bottomrule hline tableofcontents xspace verb",
        "*{": "vspace hspace",
        "*[{": "includegraphics captionsetup rowcolor cellcolor color bibliography nocite todo "
        "bibliographystyle thispagestyle pagestyle icmltitlerunning printAffiliationsAndNotice "
        "cline phantom vphantom hphantom index thanks date usepackage "
        "addbibresource lstset hypersetup tcbset graphicspath linespread marginpar",
        "[{{": "rule setlength addtolength addtocounter icmlsetsymbol fontsize addtocontents "
        "icmlcorrespondingauthor counterwithin numberwithin markboth",
        "{{{": "definecolor addcontentsline specialrule",
        "[": "addlinespace linebreak pagebreak",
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
PSEUDOCODE = (
    "State",
    "If",
    "ElsIf",
    "Else",
    "EndIf",
    "For",
    "ForAll",
    "EndFor",
    "While",
    "EndWhile",
    "Repeat",
    "Until",
    "Require",
    "Ensure",
    "Return",
    "Function",
    "EndFunction",
    "Procedure",
    "EndProcedure",
    "Input",
    "Output",
    "Comment",
    "ForEach",
    "KwIn",
    "KwOut",
    "KwData",
    "KwResult",
)
OTHERS = _by_name(
    {
        "*[{": " ".join((*SECTIONS, *REFERENCES, "paragraph subparagraph caption footnote label")),
        "*[[{": " ".join(CITATIONS),
        "*{[{": "captionof",
        "{{": "texorpdfstring setcounter icmlauthor icmlaffiliation",
        "{{{": "multicolumn",
        "[{": "title icmltitle author ensuremath textsuperscript",
        "[[{": "subfloat subfigure",
        "[": "item",
        "": "appendix appendices par and And AND",
    }
)
ENVIRONMENTS = _by_name(
    {
        "[": "figure figure* table table* algorithm algorithm* algorithmic itemize enumerate "
        "description tcolorbox mdframed proof sidewaystable sidewaysfigure",
        "[{": "tabular longtable tblr subfigure subtable multicols adjustbox spacing",
        "{[{": "tabular* tabularx tabulary",
        "[[[{": "minipage",
        "[{[{": "wrapfigure wraptable",
    }
)


@cache
def parsing_context(theorems: frozenset[str]) -> macrospec.LatexContextDb:
    context = latexwalker.get_default_latex_context_db()
    environments = ENVIRONMENTS | dict.fromkeys(theorems, "[")
    context.add_context_category(
        "papers",
        prepend=True,
        macros=[macrospec.MacroSpec(*item) for item in (SILENT | WRAPPERS | OTHERS).items()],
        environments=[macrospec.EnvironmentSpec(*item) for item in environments.items()],
    )
    return context
