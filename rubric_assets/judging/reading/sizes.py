"""How much fits a context. A request that is too long gets no verdict, so sizes err high."""

_REPLY_SHARE = 1 / 8
_MOST_FOR_REPLY = 32_000
_CHARS_PER_TOKEN = 3


def room_for(context_tokens: int) -> int:
    """The tokens that a request may take."""
    return context_tokens - min(int(context_tokens * _REPLY_SHARE), _MOST_FOR_REPLY)


def tokens(text: str) -> int:
    """Indentation is cheap; digits and other scripts are dear."""
    data = text.encode(errors="replace")
    digits = len(data) - len(data.translate(None, b"0123456789"))
    return (len(data) + 2 * digits - 3 * data.count(b"    ")) // _CHARS_PER_TOKEN + 1
