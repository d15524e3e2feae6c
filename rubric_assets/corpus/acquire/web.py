"""Downloading over HTTP."""

import hashlib
import http.client
import urllib.error
import urllib.request
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from rubric_assets.corpus import lfs, limits
from rubric_assets.corpus.git import without_credentials
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE

_TIMEOUT_S = 60
_WAIT = wait_exponential(exp_base=4)
_PASSING = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Download:
    data: bytes
    url: str
    """After redirects."""


def download(url: str) -> Download:
    shown = without_credentials(url)
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise InputError(f"{shown}: only http and https URLs, with no password, are downloaded")
        return _get(quote(url, safe="%/:?=&#@+,;[]~"))
    except urllib.error.HTTPError as error:
        raise InputError(f"{shown}: the server answered {error.code} {error.reason}") from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"{shown}: it could not be downloaded ({cause})") from error


def download_verified(url: str, sha256: str) -> bytes:
    data = download(url).data
    if lfs.pointer(data):
        raise InputError(f"{url}: the server sent a Git LFS pointer instead of the file")
    if hashlib.sha256(data).hexdigest() != sha256:
        raise InputError(
            f"{url}: the file does not have the expected SHA-256 hash; it was not kept"
        )
    return data


def _may_pass(error: BaseException) -> bool:
    dropped = isinstance(error, http.client.IncompleteRead | ConnectionResetError)
    return dropped or getattr(error, "code", None) in _PASSING


@retry(retry=retry_if_exception(_may_pass), stop=stop_after_attempt(3), wait=_WAIT, reraise=True)
def _get(url: str) -> Download:
    limit = limits.PAPER_MB * MEGABYTE
    request = urllib.request.Request(url, headers={"User-Agent": "rubric-assets"})
    with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
        promised = int(response.headers.get("Content-Length") or 0)
        data = b"" if promised > limit else response.read(limit + 1)
        if max(promised, len(data)) > limit:
            raise InputError(f"{url}: it is larger than the limit of {limits.PAPER_MB} MB")
        if len(data) < promised:
            raise http.client.IncompleteRead(data, promised - len(data))
        return Download(data, response.url)
