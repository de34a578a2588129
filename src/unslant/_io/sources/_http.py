"""Downloading a URL, into the cache or for one reading. It is slow to import, and most sources are local."""

import hashlib
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

from platformdirs import user_cache_path

from ..._base import InputError, Outputs, __version__, progress, retried, temporary_space, warn
from ._stream import CHUNK

TIMEOUT_SECONDS = 60
UNCHECKED = "unchecked"  # The name of a download that may be cut, and so never serves again.


def cached(url: str) -> Path:
    """The file behind a URL. It is downloaded again only if the server says that it changed, or cannot say."""
    folder = user_cache_path("unslant") / "downloads" / _digest(url)
    copy = next((path for path in _downloads_in(folder) if path.name != UNCHECKED), None)

    def keep(response: HTTPResponse) -> Path:
        version = [response.headers[key] for key in ("ETag", "Last-Modified", "Content-Length")]
        path = folder / (_digest(str(version)) if _marks_its_end(response) else UNCHECKED)
        if path != copy or not any(version[:2]):
            _save(response, url, path, "On Linux, XDG_CACHE_HOME names another cache folder")
            for older in set(_downloads_in(folder)) - {path}:
                older.unlink(missing_ok=True)
        return path

    def attempt() -> Path:
        try:
            response = _response(url)
        except (OSError, HTTPException) as error:
            if not copy or (isinstance(error, HTTPError) and not _is_passing(error)):
                raise
            day = time.strftime("%Y-%m-%d", time.localtime(copy.stat().st_mtime))
            warn(f"Cannot reach {url} ({_reason(error)}), so the copy downloaded on {day} is used.")
            return copy
        with response:
            return keep(response)

    return _patiently(attempt, url)


@contextmanager
def temporary(url: str) -> Iterator[Path]:
    """The file behind a URL, which is deleted after the `with` block."""

    def attempt() -> Path:
        with _response(url) as response:
            _save(response, url, path := Path(folder, "download"), "TMPDIR names another temporary folder")
        return path

    with ExitStack() as stack:
        with temporary_space():
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="unslant-", ignore_cleanup_errors=True))
        yield _patiently(attempt, url)


def _patiently(attempt: Callable[[], Path], url: str) -> Path:
    try:
        return retried(attempt, _is_passing)
    except InputError:
        raise
    except (OSError, ValueError, HTTPException) as error:
        way_out = "Try again later" if _is_passing(error) else "Check the address"
        raise InputError(
            f"Cannot download {url}: {_reason(error)}. {way_out}, or download the file and give its path."
        ) from error


def _is_passing(error: BaseException) -> bool:
    """A busy server, or a connection that broke. An unknown host or a closed port is more likely mistyped."""
    if isinstance(error, HTTPError):
        return error.code == 429 or error.code >= 500
    cause = error.reason if isinstance(error, URLError) else error
    return isinstance(cause, ConnectionResetError | TimeoutError | IncompleteRead)


def _reason(error: Exception) -> object:
    return "the download was cut short" if isinstance(error, IncompleteRead) else error


def _response(url: str) -> HTTPResponse:
    request = Request(quote(url, safe="%/:?#[]@!$&'()*+,;="), headers={"User-Agent": f"unslant/{__version__}"})
    response: HTTPResponse = urlopen(request, timeout=TIMEOUT_SECONDS)
    return response


def _marks_its_end(response: HTTPResponse) -> bool:
    """Otherwise a body ends when the connection does, whole or not (RFC 9112, section 6.3)."""
    return response.length is not None or bool(response.chunked)


def _save(response: HTTPResponse, url: str, path: Path, way_out: str) -> None:
    if not _marks_its_end(response):
        warn(f"The server gives no length for {url}, so a cut download would look whole. Check what was read.")
    try:
        with Outputs() as outputs:
            outputs.make_folder(path.parent)
            outputs.open(path).write(_body(response, url))
    except InputError as error:
        reason = getattr(error.__cause__, "strerror", error)
        raise InputError(f"Cannot keep the download of {url} in {path.parent}: {reason}. {way_out}.") from error


def _body(response: HTTPResponse, url: str) -> Iterator[bytes]:
    total, done = response.length, 0
    with progress(f"Downloading {url.rpartition('/')[2]}", total) as update:
        while chunk := response.read(CHUNK):
            yield chunk
            update(done := done + len(chunk))
    if total and done < total:
        raise ConnectionResetError(f"it stopped after {done:,} of {total:,} bytes")


def _downloads_in(folder: Path) -> list[Path]:
    """Without drafts, which are hidden. A folder that cannot be read has none."""
    with suppress(OSError):
        return list(folder.glob("[!.]*"))
    return []


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
