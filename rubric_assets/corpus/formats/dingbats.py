"""The Zapf Dingbats font, in which papers set their ticks and crosses."""

# Unicode keeps the font's order, but for the signs that it had elsewhere already.
_ELSEWHERE = (
    dict(zip((37, 42, 43, 72, 108, 110, 115, 116, 117, 119), "☎☛☞★●■▲▼◆◗", strict=True))
    | dict(enumerate("♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩", 168))
    | dict(enumerate("→↔↕", 213))
)


def dingbat(code: int) -> str | None:
    if code in _ELSEWHERE:
        return _ELSEWHERE[code]
    if 33 <= code <= 126:
        return chr(0x2701 + code - 33)
    return chr(0x2761 + code - 161) if 161 <= code <= 254 else None
