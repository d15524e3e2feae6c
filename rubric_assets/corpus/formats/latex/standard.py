"""What LaTeX and its usual packages define, restated in a form that shows only the text."""

PRELUDE = r"""
\def\xspace{}\def\protect{}\def\long{}\def\protected{}\def\empty{}\def\@empty{}\def\space{ }
\def\the{}\def\number{}\def\pdfoutput{1}\def\detokenize#1{#1}\def\AtBeginDocument#1{#1}
\def\@gobble#1{}\def\@firstofone#1{#1}\def\@firstoftwo#1#2{#1}\def\@secondoftwo#1#2{#2}
\def\@namedef#1{\expandafter\def\csname#1\endcsname}\def\@nameuse#1{\csname#1\endcsname}
\let\csdef\@namedef\let\csuse\@nameuse\def\csgdef{\global\@namedef}

\def\newbool#1{\expandafter\newif\csname if#1\endcsname}
\def\providebool#1{\ifcsname if#1\endcsname\else\newbool{#1}\fi}
\def\setbool#1#2{\csname#1#2\endcsname}
\def\booltrue#1{\setbool{#1}{true}}\def\boolfalse#1{\setbool{#1}{false}}
\let\newboolean\newbool\let\provideboolean\providebool\let\setboolean\setbool
\def\newtoggle#1{\newbool{toggle@#1}}\def\providetoggle#1{\providebool{toggle@#1}}
\def\settoggle#1#2{\setbool{toggle@#1}{#2}}
\def\toggletrue#1{\settoggle{#1}{true}}\def\togglefalse#1{\settoggle{#1}{false}}

\def\@ifundefined#1#2#3{\ifcsname#1\endcsname\@after{#3}\else\@after{#2}\fi\@chosen}
\def\@after#1{\gdef\@chosen{#1}}\def\@chosen{}
\def\ifdef#1#2#3{\ifdefined#1#2\else#3\fi}\def\ifundef#1#2#3{\ifdefined#1#3\else#2\fi}
\def\ifcsdef#1#2#3{\@ifundefined{#1}{#3}{#2}}\let\ifcsundef\@ifundefined
\def\ifstrequal#1#2{\ifthenelse{\equal{#1}{#2}}}\let\ifdefstring\ifstrequal\let\IfStrEq\ifstrequal
\def\ifstrempty#1{\ifthenelse{\isempty{#1}}}\let\ifblank\ifstrempty\let\ifdefempty\ifstrempty
\def\ifdefvoid#1#2#3{\ifdef{#1}{\ifdefempty{#1}{#2}{#3}}{#2}}
\def\ifnumcomp#1#2#3{\ifthenelse{#1#2#3}}\def\ifnumequal#1#2{\ifthenelse{#1=#2}}
\def\ifnumgreater#1#2{\ifthenelse{#1>#2}}\def\ifnumless#1#2{\ifthenelse{#1<#2}}
\def\@ifpackageloaded#1#2#3{\@ifundefined{loaded@#1}{#3}{#2}}\let\@ifclassloaded\@ifpackageloaded

\def\excludecomment#1{\NewEnviron{#1}{}}\def\includecomment#1{\newenvironment{#1}{}{}}
\let\excludeversion\excludecomment\let\includeversion\includecomment

\newcommand\newacronym[4][]{\@namedef{short@#2}{#3}\@namedef{long@#2}{#4}}
\NewDocumentCommand\acrodef{mom}{\newacronym{#1}{\IfValueTF{#2}{#2}{#1}}{#3}}\let\newacro\acrodef
\def\acs#1{\ifcsname short@#1\endcsname\@nameuse{short@#1}\else#1\fi}
\def\acl#1{\ifcsname long@#1\endcsname\@nameuse{long@#1}\else#1\fi}
\def\acf#1{\acl{#1} (\acs{#1})}
\def\@acronym#1#2{\ifcsname long@#1\endcsname\ifcsname used@#1\endcsname\acs{#1}#2\else
\acl{#1}#2 (\acs{#1}#2)\csgdef{used@#1}{}\fi\else#1#2\fi}
\def\gls#1{\@acronym{#1}{}}\def\glspl#1{\@acronym{#1}{s}}
\let\Gls\gls\let\Glspl\glspl\let\ac\gls\let\acp\glspl
\let\acrshort\acs\let\acrlong\acl\let\acrfull\acf

\def\@chosenoptions{}\def\ProcessOptions{\@chosenoptions\gdef\@chosenoptions{}}
\def\DeclareSIUnit#1#2{\def#1{#2}}

\def\SetKw#1#2{\@namedef{#1}{\textbf{#2} }}\def\SetKwData#1#2{\@namedef{#1}{\textbf{#2}}}
\def\SetKwInOut#1#2{\@namedef{#1}##1{\item\textbf{#2}: ##1\item}}\let\SetKwInput\SetKwInOut
\def\SetKwFunction#1#2{\expandafter\NewDocumentCommand\csname#1\endcsname{g}
{\textbf{#2}\IfValueT{##1}{(##1)}}}
\def\SetKwComment#1#2#3{\expandafter\let\csname#1\endcsname\@remark}
\def\SetKwFor#1#2#3#4{\expandafter\NewDocumentCommand\csname#1\endcsname{d()mm}
{\item#2 ##2 #3\IfValueT{##1}{ (##1)}\item##3\item#4\item}}\let\SetKwProg\SetKwFor
\def\SetKwBlock#1#2#3{\expandafter\NewDocumentCommand\csname#1\endcsname{d()m}
{\item#2\IfValueT{##1}{ (##1)}\item##2\item#3\item}}
\def\SetKwRepeat#1#2#3{\@namedef{#1}##1##2{\item#2\item##2\item#3 ##1\item}}
\NewDocumentCommand\@remark{som}{ (comment: #3) }
\def\algorithmicrequire{require:}\def\algorithmicensure{ensure:}\def\algorithmicif{if}
\def\algorithmicthen{then}\def\algorithmicelse{else}\def\algorithmicend{end}
\def\algorithmicfor{for}\def\algorithmicdo{do}\def\algorithmicreturn{return}
\def\algnewcommand{\newcommand}\def\algrenewcommand{\renewcommand}
"""

_WORDS = ("AND", "OR", "XOR", "NOT", "TO", "TRUE", "FALSE", "PRINT")
_ENDED = {"If": "if", "For": "for", "While": "while", "Loop": "loop"}
_STEPS = {
    **{"State": "", "Statex": "", "Else": "else", "Repeat": "repeat", "Loop": "loop"},
    **{name: f"{name.lower()}: " for name in ("Input", "Output")},
    **{name: rf"\algorithmic{name.lower()}{{}}" for name in ("Require", "Ensure")},
    **{f"End{name}": f"end {name.lower()}" for name in (*_ENDED, "Function", "Procedure")},
}
_CONDITIONS = {
    "If": "if #2 then",
    "ElsIf": "else if #2 then",
    "For": "for #2 do",
    "ForAll": "for all #2 do",
    "ForEach": "for each #2 do",
    "While": "while #2 do",
    "Until": "until #2",
}


def _spellings(name: str) -> tuple[str, str]:
    return f"\\{name}", f"\\{name.upper()}"


_ALGORITHMIC = "".join(
    [
        *(rf"\@standard\{word}{{}}{{ \textbf{{{word.lower()}}} }}" for word in _WORDS),
        *(
            rf"\@standard{spelling}{{}}{{\item {text} }}"
            for name, text in _STEPS.items()
            for spelling in _spellings(name)
        ),
        *(
            rf"\@standard{spelling}{{om}}{{\item {text}\IfValueT{{#1}}{{\@remark{{#1}}}} }}"
            for name, text in _CONDITIONS.items()
            for spelling in _spellings(name)
        ),
        *(
            rf"\@standard{spelling}{{mg}}{{\item {name.lower()} #1\IfValueT{{#2}}{{(#2)}} }}"
            for name in ("Function", "Procedure")
            for spelling in _spellings(name)
        ),
        r"\@standard\Return{}{ return }\@standard\RETURN{}{\item return }",
        r"\@standard\Call{mm}{#1(#2)}",
        r"\@standard\Comment{m}{\@remark{#1}}\@standard\COMMENT{m}{\@remark{#1}}",
        r"\@standard\And{}{ \textbf{and} }",
    ]
)

_BLOCKS = {
    **{name: (_CONDITIONS[name], "end for") for name in ("For", "ForAll", "ForEach")},
    "If": (_CONDITIONS["If"], "end if"),
    "ElseIf": (_CONDITIONS["ElsIf"], "end if"),
    "While": (_CONDITIONS["While"], "end while"),
    "Switch": ("switch #2 do", "end switch"),
    "Case": ("case #2 do", "end case"),
}
_NOTE = r"\IfValueT{#1}{ #1}"
_ALGORITHM2E = "".join(
    [
        *(
            rf"\@standard\{name}{{d()mm}}{{\item {head}{_NOTE}\item #3\item {end}\item}}"
            rf"\@standard\u{name}{{d()mm}}{{\item {head}{_NOTE}\item #3\item}}"
            rf"\@standard\l{name}{{sd()mm}}{{\item {head.replace('#2', '#3')} #4\item}}"
            for name, (head, end) in _BLOCKS.items()
        ),
        *(
            rf"\@standard\Kw{name}{{m}}{{\item {label}: #1\item}}"
            for name, label in (
                ("In", "input"),
                ("Out", "output"),
                ("Data", "data"),
                ("Result", "result"),
            )
        ),
        rf"\@standard\eIf{{d()mmd()m}}{{\item if #2 then{_NOTE}\item #3\item else\item #5",
        r"\item end if\item}\@standard\leIf{mmm}{\item if #1 then #2 else #3\item}",
        rf"\@standard\Else{{d()m}}{{\item else{_NOTE}\item #2\item end if\item}}",
        r"\@standard\uElse{d()m}{\item else\item #2\item}\@standard\lElse{m}{\item else #1\item}",
        r"\@standard\Other{m}{\item otherwise\item #1\item}",
        r"\@standard\Repeat{d()mm}{\item repeat\item #3\item until #2\item}",
        r"\@standard\Begin{d()m}{\item begin\item #2\item end\item}",
        r"\@standard\KwTo{}{ \textbf{to} }\@standard\KwRet{}{ return }",
        r"\@standard\Return{}{ return }",
        r"\@standard\tcp{som}{\@remark{#3}\item}\@standard\tcc{som}{\@remark{#3}\item}",
    ]
)

PSEUDOCODE = {
    **dict.fromkeys(("algorithm", "algorithm2e", "procedure", "function"), _ALGORITHM2E),
    "algorithmic": _ALGORITHMIC,
}
"""The commands that an environment brings. The packages give one name different arguments."""
