"""Downloads that are checked against a pinned hash before they get their name."""

import hashlib
import http.client
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from .._errors import MwozbenchError
from .._files import tables_beside, write_bytes

MAX_BYTES = 1 << 30
TIMEOUT_SECONDS = 30


class DownloadError(MwozbenchError):
    pass


class Source(NamedTuple):
    """An address with at least one hash. Git's blob id serves for files whose SHA-256 is not known first-hand."""

    url: str
    sha256: str | None = None
    git_blob: str | None = None

    def matches(self, content: bytes) -> bool:
        if self.sha256:
            return hashlib.sha256(content).hexdigest() == self.sha256
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.git_blob


def pinned_sources() -> dict[str, Source]:
    """The corpus files, by their path in a data folder."""
    return {name: Source(**source) for name, source in tables_beside(__file__, "sources.json")["files"].items()}


def download(source: Source, target: Path, unpack: Callable[[bytes, str], bytes] | None = None) -> None:
    """Concurrent or interrupted calls are safe: only a whole, verified file is ever renamed to `target`.

    With `unpack`, the hash and the file are those of what it makes of the bytes and their address.
    """
    if not source.url.startswith(("https://", "http://")):
        raise DownloadError(f"{source.url} is not an https:// address.")
    try:
        content = _receive(source.url)
    except urllib.error.HTTPError as error:
        raise DownloadError(f"{source.url} answered {error.code} {error.reason}.") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DownloadError(f"Could not download {source.url}: {getattr(error, 'reason', error)}.") from None
    if unpack:
        content = unpack(content, source.url)
    if not source.matches(content):
        raise DownloadError(f"{source.url} does not have its pinned hash, so it was thrown away.")
    write_bytes(target, content)


def _receive(url: str) -> bytes:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with (
        urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply,
        Progress(*columns, console=Console(stderr=True)) as progress,
    ):
        expected = int(reply.headers.get("Content-Length", 0))
        task = progress.add_task(f"Downloading {url.rpartition('/')[2]}", total=expected or None)
        content = bytearray()
        while chunk := reply.read(1 << 16):
            content += chunk
            progress.advance(task, len(chunk))
            if max(expected, len(content)) > MAX_BYTES:
                raise OSError("it is larger than the limit of 1 GiB")
    if len(content) < expected:
        raise OSError(f"it broke off after {len(content):,} of {expected:,} bytes")
    return bytes(content)
