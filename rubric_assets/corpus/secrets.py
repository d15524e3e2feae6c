"""Masking keys and passwords in text, line for line. No key is ever tried against its service."""

import re
import string
from collections.abc import Iterator
from functools import cache
from importlib import import_module

MASK = "MASKED_SECRET"
Span = tuple[int, int]

# Of detect-secrets' plugins, those that know a key by its form. Its entropy detectors would mask
# every hash, Artifactory's matches ordinary words, and OpenAI's takes quadratic time.
_PLUGINS = (
    "aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector discord.DiscordBotTokenDetector "
    "github_token.GitHubTokenDetector gitlab_token.GitLabTokenDetector jwt.JwtTokenDetector "
    "mailchimp.MailchimpDetector pypi_token.PypiTokenDetector "
    "sendgrid.SendGridDetector slack.SlackDetector square_oauth.SquareOAuthDetector "
    "stripe.StripeDetector telegram_token.TelegramBotTokenDetector twilio.TwilioKeyDetector"
)
# The services of machine learning, most of which the library does not know.
_MORE_FORMS = (
    r"(?:sk|xai|pplx|nvapi|tvly)-(?:[\w-]{0,40}[-_])?(?=[a-z]*[A-Z\d])[A-Za-z\d]{20}",
    r"sk-(?:ant|proj|svcacct|admin)-[\w-]{20}",
    r"(?:hf|api_org|gsk|r8|npm|KGAT)_[A-Za-z\d]{30}",
    r"(?:github_pat|wandb_v1|lsv2_pt|lsv2_sk)_\w{30}",
    r"AIza[\w-]{35}|ya29\.[\w-]{30}|GOCSPX-[\w-]{20}",
)
_LONGEST_KEY = 4000
_WORD_CHARACTERS = string.ascii_letters + string.digits + "_+/.:=-"
_OUTLINE = bytes(ord("w" if chr(byte) in _WORD_CHARACTERS else " ") for byte in range(256))
_LONG_WORD = re.compile(b"w" * 20 + b"w*")
_WORDS_START = re.compile(r"(?<![A-Za-z\d])|(?<=\\[nt])")
_KEYS_END = re.compile(r"[\w-]*(?:\.[\w-]{16,})*", re.ASCII)
_LETTERS = re.compile(r"[A-Za-z]{2}")

_PRIVATE_KEY = re.compile(
    r"(?:BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?|Private-Lines:)"
    r"((?:(?!BEGIN |END |Private-).){0,20000})(END |Private-MAC)?",
    re.DOTALL,
)
_BASE64 = re.compile(r"(?<!\\)[A-Za-z\d+/=]{2,}")
# Where the place alone says that it is a password or a key. Each starts with a literal, for speed.
_PLACES = [
    re.compile(place)
    for place in (
        r"://[^\s:/@'\"]{0,100}:([^\s/@'\"]{1,200})@[\w.-]",
        r"curl [^\n]{0,200}?(?<= )(?:-u|--user) ['\"]?[^\s:]{1,100}:([^\s'\"]{4,200})",
        r"(?:assword|ASSWORD|assphrase|ASSPHRASE)['\"]? ?[=:] ?"
        r"['\"](\w[^'\"\n:]{1,200} [^'\"\n:]{1,200}\w)['\"]",
        r"sshpass -p ?['\"]?([^\s'\"]{4,200})",
        r"wandb login(?: --[\w=:/.-]{1,60}){1,3} ([\w-]{40,200})",
        r"uth(?<=[aA]uth)=?\(['\"][^'\"\n]{1,100}['\"], ?['\"]([^'\"\n]{4,200})['\"]\)",
        r";(?:Pwd|PWD|Password)=([^\s;'\"]{4,200})",
        r"<(?i:password|secret|api[_-]?key|(?:access|auth)[_-]?token)>([^\s<]{4,4000})</",
        r'"auth": ?"([A-Za-z\d+/=]{20,4000})"',
        r"client-key-data: ([A-Za-z\d+/=]{20,20000})",
    )
]
# Several keys under one name, or one on the line below its name.
_GROUP = re.compile(
    r"(?i:api[_-]?keys?|secrets?|(?:access|auth|hf)[_-]tokens?)[\"']?[ ]?[=:]\s{0,80}"
    r"([(\[{][^()\[\]{}]{1,4000}|(?:- [^\n]{1,400}\s{0,80}){1,100})"
)
_HOLDS_KEYS = re.compile(r"(?:^|/)(?:\w+_)?(?:secrets?|credentials?|keys?)\.\w+$", re.IGNORECASE)
_OPAQUE = re.compile(r"(?<![\w/.-])[\w-]{24,4000}+(?![/.])", re.ASCII)

_NAME_STARTS = (b"key", b"token", b"secret", b"pass", b"pwd", b"bearer", b"basic", b"wandb")
_NAMED_VALUE = re.compile(
    r"""(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|bearer|basic|wandb[ .]login)
    (?P<variant>_?\d|_(?:prod|dev|test|live|old|new|backup|main|default))?
    (?P<link>\\?["']?\]?[ \t]{0,40}
        (?::[ ]?(?:\w{1,9}\[str\]|str(?:[ ]\|[ ]None)?)[ ]?=|:=|=>|:-|<-|[=:(])[ \t]{0,40}
      | ["'],[ ]?(?:type=str,[ ]?)?(?:default=)?(?=["']) | [ ]{1,4})
    (?:[bfru]?\\?(?P<quote>["'])(?P<quoted>[^\s"'\\]{4,4000}+)\\?(?P=quote)
      | (?P<bare>[^\s"'\\,;&()\[\]{}<>`]{4,4000})(?P<call>[(\[{])?)""",
    re.IGNORECASE | re.VERBOSE,
)
_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase)|(?:db|smtp|mail|user)_(?:pass|pwd))_?\d?$", re.I)
_CREDENTIAL = re.compile(
    r"(?:(?:api|access|auth|secret|private|account|subscription|licen[sc]e|bot|refresh|hub|hf"
    r"|openai|anthropic|wandb|kaggle|github|huggingface|comet|neptune)[_.-]?(?:key|token)"
    r"|secret|bearer|authorization\W+basic|wandb.login)_?\d?$",
    re.IGNORECASE,
)
_PERHAPS_CREDENTIAL = re.compile(r"(?:(?<![\w-])-*(?i:key|token)|[A-Z]_(?:KEY|TOKEN))_?\d?$")
# Under a name such as `cache_key` or `next_token`, a random value opens nothing.
_SERVICES_KEY = re.compile(r"[a-z]_(?:key|token)$")
_HARMLESS_KEY = re.compile(
    r"(?:cache|hash|sort|primary|public|object|run|model|data|file|page|next)_(?:key|token)$"
)
_RUN = re.compile(r"[A-Za-z\d]{12,}")
_UUID = re.compile(r"\w{8}(?:-\w{4}){3}-\w{12}")
_PLACEHOLDER = re.compile(
    r"^[$%<{\[*/~.]|[{<]|your|x{4}|\.\.\.|placeholder|_here$|://"
    r"|^(?:none|null|true|false|empty|str|string|required|optional|pass(?:word|wd)?:?)$",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z\d]+)+|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")
_SETTINGS = (".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".sh", ".bash", "dockerfile")


def masked(path: str, text: str) -> str:
    # A byte for each character: searching this for literals is many times faster than patterns.
    plain = text.encode("ascii", "replace")
    spans = [*_known_forms(text, plain), *_private_keys(text), *_named_values(path, text, plain)]
    spans += [*_placed_values(text), *_grouped_values(path, text, plain)]
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


@cache
def _forms() -> list[re.Pattern[str]]:
    forms = [re.compile(form) for form in _MORE_FORMS]
    for plugin in _PLUGINS.split():
        module, name = plugin.split(".")
        forms += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return forms


def _known_forms(text: str, plain: bytes) -> Iterator[Span]:
    """The detectors see only long words, of a bounded length, which keeps the time linear."""
    spans = [word.span() for word in _LONG_WORD.finditer(plain.translate(_OUTLINE))]
    spans = [s for s in spans if s[1] - s[0] <= _LONGEST_KEY and _LETTERS.search(text, *s)]
    listed = "\n".join({text[start:end] for start, end in spans})
    for form in _forms() if listed else ():
        for span in spans if form.search(listed) else ():
            for match in form.finditer(text, *span):
                end = _KEYS_END.match(text, match.end(), span[1])
                is_placeholder = re.search("(?i)x{8}|your", match[0])
                if end and _WORDS_START.match(text, match.start()) and not is_placeholder:
                    yield match.start(), end.end()


def _private_keys(text: str) -> Iterator[Span]:
    is_named = "PRIVATE KEY" in text or "Private-Lines" in text
    for block in _PRIVATE_KEY.finditer(text) if is_named else ():
        runs = [run.span() for run in _BASE64.finditer(text, *block.span(1))]
        long = [(start, end) for start, end in runs if end - start >= 40]
        # Code that only names the marks has many words between them.
        is_key = block[2] and (len(runs) <= 2 * len(long) + 8) and _is_random(block[1])
        yield from runs if is_key else long


def _placed_values(text: str) -> Iterator[Span]:
    matches = (match for place in _PLACES for match in place.finditer(text))
    return (match.span(1) for match in matches if not _PLACEHOLDER.search(match[1]))


def _grouped_values(path: str, text: str, plain: bytes) -> Iterator[Span]:
    lowered, opening = plain.lower(), rb"s?[\"']? ?[=:]\s{0,80}[(\[{-]"
    names = (b"api[_-]?key", b"secret", b"token(?<=[_-]token)")
    is_named = any(re.search(name + opening, lowered) for name in names)
    groups = [group.span(1) for group in _GROUP.finditer(text)] if is_named else []
    for span in [(0, len(text))] if _HOLDS_KEYS.search(path) else groups:
        yield from (word.span() for word in _OPAQUE.finditer(text, *span) if _is_long_run(word[0]))


def _is_long_run(value: str) -> bool:
    return any(len(run) >= 24 and _is_random(run) for run in _RUN.findall(value))


def _named_values(path: str, text: str, plain: bytes) -> Iterator[Span]:
    is_settings = path.lower().endswith(_SETTINGS) or ".env" in path.lower()
    lowered = plain.lower()
    starts = (found.start() for name in _NAME_STARTS for found in re.finditer(name, lowered))
    done = 0
    for start in sorted(starts):
        if start < done or not (match := _NAMED_VALUE.match(text, start)):
            continue
        name = text[max(match.start() - 40, 0) : match.start("link") - len(match["variant"] or "")]
        group = "quoted" if match["quote"] else "bare"
        is_assigned = match["link"].strip() not in ("", "(") and "," not in match["link"]
        is_literal = is_assigned and (group == "quoted" or is_settings)
        if not match["call"] and _is_secret(name, match[group], is_literal):
            yield match.span(group)
        # A value may end in the next name, as `token: Bearer …` does.
        done = match.end() - 40


def _is_random(value: str) -> bool:
    runs = _RUN.findall(value)
    return any(not (run.isalpha() or run.isdigit()) for run in runs) or bool(_UUID.fullmatch(value))


def _is_secret(name: str, value: str, is_literal: bool) -> bool:
    """The less that a name says, the more its value must look like a key."""
    if not is_literal and len(value) < 12:
        return False
    is_random = _is_random(value)
    if _PLACEHOLDER.search(value) and not (is_random and re.fullmatch(r"[\w+/=]{40,}", value)):
        return False
    if _PASSWORD.search(name):
        return is_random or (is_literal and not _VARIABLE.fullmatch(value))
    if _CREDENTIAL.search(name):
        is_mixed = len(value) >= 8 and re.search(r"\d", value) and re.search("[A-Za-z]", value)
        is_key_like = is_mixed or re.search("[A-Za-z]{20}", value)
        return is_random or bool(is_literal and is_key_like and not _VARIABLE.fullmatch(value))
    is_opaque = is_random and re.fullmatch(r"[\w+=-]{24,}", value)
    is_services = _SERVICES_KEY.search(name) and not _HARMLESS_KEY.search(name)
    is_named = _PERHAPS_CREDENTIAL.search(name) or (is_services and _is_long_run(value))
    return bool(is_opaque and is_named)
