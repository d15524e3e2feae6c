"""What the headings and captions of papers look like."""

import re

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV")
NUMBER = r"(?:\d{1,2}|[A-Z]\d{0,2}|[IVX]{2,5})(?:\.\d{1,2}){0,3}"
NUMBERED = re.compile(rf"(?:(?i:appendix) )?(?P<number>{NUMBER})[.:]?\s+(?P<name>\S.*)")
CAPTION = re.compile(r"\W{0,2}(?:Table|Figure|Fig\.|Algorithm) [A-Z]?\.?\d+", re.IGNORECASE)
_REFERENCES = (
    r"references?(?: and notes| cited)?|bibliography|(?:literature|works) cited|参考文献"
    r"|références|referencias|literaturverzeichnis"
)
_APPENDIX = (
    r"(?:technical |online )?appendi(?:x|ces)(?: [A-Z])?"
    r"|supplement(?:ary|al) (?:materials?|information)"
)
_BACK_AND_FRONT = (
    r"abstract|acknowledge?ments?|limitations|broader impacts?"
    rf"|(?:impact|ethics|reproducibility) statement|{_REFERENCES}|{_APPENDIX}"
)
_BODY = (
    r"introduction|background|related work|(?:materials and )?methods?|experiments"
    r"|results(?: and discussion)?|discussion|conclusions?"
)


def _named(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:\d{{1,2}}|[IVX]{{1,5}})\.?\s+)?(?:{names})[.:]?", re.IGNORECASE)


REFERENCES = _named(_REFERENCES)
APPENDIX = _named(_APPENDIX)
USUAL = _named(f"{_BACK_AND_FRONT}|{_BODY}")
BACK_AND_FRONT = _named(_BACK_AND_FRONT)
"""What stays unnumbered in a paper that numbers its sections."""
