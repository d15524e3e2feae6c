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
used using use written mathcal mathbf mathrm text frac left right
"""


class Vocabulary:
    def __init__(self, name: str, stop_list: str) -> None:
        self.name = name
        self._stop = frozenset(stop_list.split())
        self._split = lru_cache(maxsize=200_000)(self._words_of)
        self._stems = lru_cache(maxsize=200_000)(self._stems_of)

    def plain_words(self, text: str) -> list[str]:
        """The content words in order, with identifiers split: `MaskNet` gives mask and net."""
        return [word for token in _tokens(text) for word in self._split(token)]

    def terms(self, text: str) -> list[str]:
        """Stems for word search. An identifier also counts whole, however it is capitalised."""
        return [term for token in _tokens(text) for term in self._stems(token)]

    def term_counts(self, text: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for token, count in Counter(_tokens(text)).items():
            for term in self._stems(token):
                counts[term] += count
        return counts

    def gist(self, text: str) -> str:
        """Each word once. A sentence model reads this better than code, and three times as fast."""
        return " ".join(dict.fromkeys(w for w in self.plain_words(text) if w[0].isalpha()))

    def _words_of(self, token: str) -> tuple[str, ...]:
        return tuple(w for part in _PART.findall(token) if (w := part.lower()) not in self._stop)

    def _stems_of(self, token: str) -> tuple[str, ...]:
        from Stemmer import Stemmer

        words = self._split(token)
        whole = [token.lower()] if len(words) > 1 else []
        return tuple(Stemmer("english", 0).stemWords([*words, *whole]))


WORDS = Vocabulary("general", _STOP_LIST)
# It also drops a phrase of one paper's rubric, and stays so that stored requests stay the same.
VERSION_1_WORDS = Vocabulary("version 1", f"{_STOP_LIST} further information about")
# Trust's variants are derived alike under every version of a spec.
plain_words, terms = VERSION_1_WORDS.plain_words, VERSION_1_WORDS.terms


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_URL_HOST.sub(" ", text))
