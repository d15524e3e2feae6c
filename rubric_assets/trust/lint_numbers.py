"""Numbers compared by value, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SPACED_DIGITS = re.compile(r"(?<=[{$])\d(?: [\d.])+")
_MARKUP = re.compile(r"https?://\S+|\\(?:mathrm|mathbf|text\w*|boldsymbol)|\\[,;! ]|[{}$~]|\\(?=%)")
_POWER = re.compile(r"(?:(\d+(?:\.\d+)?) *(?:\\times|\\cdot|[×x*·]) *)?10 *\^ *\(?([-+]?\d+)\)?")
_EXPONENT = re.compile(r"(?<=\d) *[eE] *\^? *([-+]?) *(?=\d)")
_NUMBER = re.compile(
    r"(?P<digits>(?:\d{1,3}(?:, ?\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?P<power>e[-+]?\d{1,2}(?!\d))?"
    r"(?: *(?P<unit>%|percent|thousand|million|billion|[kKMB]\b))?"
)
_UNITS = {"%": 0.01, "percent": 0.01, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_UNITS |= {"b": 1e9, "billion": 1e9}
_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_WORD_VALUES = {word: value for value, word in enumerate(_WORDS.split())}
_WORD_VALUES |= {"thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "thousand": 1000}
# A tolerance is the rubric's own, and a name or a pointer is no quantity.
_NO_CLAIM = re.compile(
    r"(?:within|±|\\pm|\+/?-|tolerance of|(?:section|appendix|equation|eq\.|line|step)s?) *\(?$"
    r"|[a-z_][-.]?$|[\d.]$",
    re.IGNORECASE,
)
_ROUGHLY = re.compile(r"(?:about|around|approx\w*|roughly|nearly|close to|≈) *$", re.IGNORECASE)


@dataclass(frozen=True)
class _Number:
    written: str
    values: frozenset[float]
    before: str


class PaperNumbers:
    def __init__(self, text: str) -> None:
        plain = _plain(text)
        self._values = {value for number in _numbers(plain) for value in number.values}
        # "64, 128" is a list as often as "10, 000" is one number.
        self._values |= {float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", plain)}
        words = set(re.findall("[a-z]+", plain.lower()))
        self._values |= {value for word, value in _WORD_VALUES.items() if word in words}
        self._values |= {0, 1}

    def missing(self, text: str) -> list[str]:
        """The numbers that `text` claims and the paper never gives."""
        claimed = (n for n in _numbers(_plain(text)) if not _NO_CLAIM.search(n.before))
        return list(dict.fromkeys(n.written for n in claimed if not self._holds(n)))

    def _holds(self, number: _Number) -> bool:
        if number.values & self._values:
            return True
        if "," in number.written and all(
            float(part) in self._values for part in re.findall(r"\d+(?:\.\d+)?", number.written)
        ):
            return number.written.split(",")[1].strip()[0] != "0"
        return bool(_ROUGHLY.search(number.before)) and any(
            abs(value - stated) <= 0.05 * value
            for value in number.values
            for stated in self._values
        )


def _plain(text: str) -> str:
    text = _SPACED_DIGITS.sub(lambda digits: digits[0].replace(" ", ""), text)
    text = _MARKUP.sub("", text).replace("−", "-")
    text = _POWER.sub(lambda power: f"{power[1] or 1}e{power[2]}", text)
    # People write 10e4 for ten to the fourth.
    return re.sub(r"(?<![\d.])10e(?=[-+]?\d)", "1e", _EXPONENT.sub(r"e\1", text))


def _numbers(plain: str) -> Iterator[_Number]:
    for match in _NUMBER.finditer(plain):
        value = float(re.sub("[, ]", "", match["digits"]) + (match["power"] or ""))
        scaled = value * _UNITS.get((match["unit"] or "").lower(), 1)
        values = frozenset(float(f"{reading:.10g}") for reading in (value, scaled))
        yield _Number(match[0], values, plain[max(0, match.start() - 20) : match.start()])
