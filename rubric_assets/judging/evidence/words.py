"""Code and English as the same words."""

import re
from collections import Counter
from functools import lru_cache

_TOKEN = re.compile(r"[^\W_]+(?:\.\d+)?")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)?|[\u2e80-\ud7ff]|[^\W\d]+")
_URL_HOST = re.compile(r"https?://[^/\s]+")
_STOP_LIST = """
a an and any are as at be been being both but by can could do does each either for from has have if
in into is it its may no not of on or should so such than that the their them then there these they
this those to was were when where wherein which while who will with would also aka e g i etc via
self def return import none true false elif else int float str len np var let const void end
code implemented implementation implements correctly outlined described section appendix paper
used using use further information about written mathcal mathbf mathrm text frac left right
"""
_STOP = frozenset(_STOP_LIST.split())


def plain_words(text: str) -> list[str]:
    """The content words in order, with identifiers split: `MaskNet` gives mask and net."""
    return [word for token in _tokens(text) for word in _split(token)]


def terms(text: str) -> list[str]:
    """Stems for word search. An identifier also counts whole, however it is capitalised."""
    return [term for token in _tokens(text) for term in _stems(token)]


def term_counts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in Counter(_tokens(text)).items():
        for term in _stems(token):
            counts[term] += count
    return counts


def gist(text: str) -> str:
    """Each word once. A sentence model reads this better than code, and in a third of the time."""
    return " ".join(dict.fromkeys(word for word in plain_words(text) if word[0].isalpha()))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_URL_HOST.sub(" ", text))


@lru_cache(maxsize=200_000)
def _split(token: str) -> tuple[str, ...]:
    return tuple(word for part in _PART.findall(token) if (word := part.lower()) not in _STOP)


@lru_cache(maxsize=200_000)
def _stems(token: str) -> tuple[str, ...]:
    from Stemmer import Stemmer

    words = _split(token)
    whole = [token.lower()] if len(words) > 1 else []
    return tuple(Stemmer("english", 0).stemWords([*words, *whole]))
