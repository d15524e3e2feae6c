"""The words that ROUGE counts: rouge-score's in English, and those of other scripts too."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import regex

_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Where spaces do not separate words, or particles cling to them, each character is a token.
_BY_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_ANY_WORD = regex.compile(
    rf"[{_BY_CHARACTER}&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--{_BY_CHARACTER}]+", regex.V1
)
# A few Greek letters without an accent are mathematics, which English papers are full of.
_OTHER_SCRIPT = regex.compile(
    r"[\p{L}--[\p{Latin}\p{Greek}\p{Common}]]|\p{Greek}{4}|[άέήίόύώ]", regex.V1
)
_ACCENTED = regex.compile(r"[[\p{Latin}&&[\p{Ll}\p{Lu}]]--\p{ASCII}]", regex.V1)
_ENGLISH_WORD = re.compile(r"\b(?:the|and|with|is|are|of|that|has|have|been|using|uses|from)\b")


def tokenize(text: str) -> list[str]:
    lowered = text.lower()
    if lowered.isascii() or _is_english(unicodedata.normalize("NFC", lowered)):
        words = _ASCII_WORD.findall(lowered)
    else:
        words = _ANY_WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    stem = _stemmer()
    return [stem(word) if len(word) > 3 and word.isascii() else word for word in words]


def _is_english(text: str) -> bool:
    """Whether to drop all but ASCII, as rouge-score does even to "the Fréchet distance"."""
    if _OTHER_SCRIPT.search(text):
        return False
    return not _ACCENTED.search(text) or bool(_ENGLISH_WORD.search(text))


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=100_000)(PorterStemmer().stem)
