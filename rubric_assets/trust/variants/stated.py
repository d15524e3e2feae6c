"""The values that a text gives a named quantity, as in "a learning rate of 3 × 10^{-4}"."""

import re

from rubric_assets.judging.evidence.words import plain_words

_SPELT = {
    "lr": "learning rate|step size|lr",
    "wd": "weight decay",
    "bs": "batch size",
    "batchsize": "batch size",
    "gamma": "gamma|γ|discount",
    "discount": "discount|gamma|γ",
    "alpha": "alpha|α",
    "beta": "beta|β",
    "eps": "epsilon|ε|ϵ",
    "epsilon": "epsilon|ε|ϵ",
    "lam": "lambda|λ",
    "lambda": "lambda|λ",
    "tau": "tau|τ",
    "sigma": "sigma|σ",
    "niter": "iteration",
    "iters": "iteration",
}
_FILLER = {"num", "n", "nb", "number", "default", "init", "initial", "total", "max", "train"}
_TYPICAL = re.compile(
    r"\b(lr|learning rate|batch ?size|epochs?|momentum|dropout|decay|gamma|discount|temperature"
    r"|hidden|layers|heads|alpha|beta|eps(ilon)?|tau|sigma|lambda|n?iter(ation)?s?|steps|warmup)\b"
)
_MARKUP = re.compile(r"\\(?:math\w+|text\w*|operatorname|[,;! ])|[${}*`]")
_POWER = re.compile(
    r"(?:(\d+(?:\.\d+)?) *(?:\\times|\\cdot|[×x·]) *)?10 *\^ *\(? *([-+]?) *(\d{1,2})\)?"
)
_SPACED_EXPONENT = re.compile(r"(?<=\d) ?e ?\^? ?([-+]) ?(?=\d)")
_NUMBER = r"(?<![\w.^-])(\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?)( ?[km]\b| million)?(?![\w%]|\.\d)"
_CITATION = re.compile(
    r"\b(?:table|fig(?:ure)?|sec(?:tion)?|eq(?:uation|n)?|appendix|algorithm)s?\.? *\(?[\d.]+\)?"
    r"|(?:al\.|\w),? \(?(?:19|20)\d\d[a-z]?[);]"
)
_FACTORS = {"k": 1e3, "m": 1e6, "million": 1e6}


class StatedValues:
    def __init__(self, text: str) -> None:
        text = _MARKUP.sub("", text.lower().replace("−", "-"))
        text = _POWER.sub(lambda power: f"{power[1] or 1}e{power[2]}{power[3]}", text)
        text = _SPACED_EXPONENT.sub(r"e\1", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
        self._text = _CITATION.sub(". ", text)

    def of(self, name: str) -> set[float]:
        """By the whole name or, failing that, by a typical hyperparameter that it ends with."""
        words = [word for word in plain_words(name) if word not in _FILLER] or [name.lower()]
        endings = (words[start:] for start in range(1, len(words)))
        for phrase in (words, *(e for e in endings if _TYPICAL.fullmatch(" ".join(e)))):
            if found := self._beside(phrase):
                return found
        return set()

    def _beside(self, words: list[str]) -> set[float]:
        if len("".join(words)) < 3 and words[0] not in _SPELT:
            patterns = [rf"\b{re.escape(''.join(words))} *= *{_NUMBER}"]
        else:
            phrase = r"[ _-]?".join(f"(?:{_spellings(word)})[a-z]*" for word in words)
            patterns = [
                rf"(?<![a-z]){phrase}(?:[^\d.;\n]|\n(?!\n)){{0,30}}?{_NUMBER}",
                rf"{_NUMBER}[ -](?:[a-z]+ )?{phrase}",
            ]
        return {
            float(f"{float(digits) * _FACTORS.get(unit.strip(), 1):.10g}")
            for pattern in patterns
            for digits, unit in re.findall(pattern, self._text)
        }


def _spellings(word: str) -> str:
    return _SPELT.get(word) or re.escape(word.removesuffix("s") if len(word) > 3 else word)


def is_typical_hyperparameter(name: str) -> bool:
    return bool(_TYPICAL.search(" ".join(plain_words(name))))
