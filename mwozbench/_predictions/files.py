"""Reads and writes predictions files: JSON or JSON Lines, plain or gzipped."""

import io
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import MwozbenchError
from .model import MAX_FILE_BYTES

SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")


class Repeated(dict[str, Any]):
    """A JSON object that names a key twice, which a plain parse would hide."""

    keys_repeated: list[str]


def system_name(path: str) -> str:
    name = Path(path).name.removesuffix(".gz")
    return name.removesuffix(".jsonl").removesuffix(".json")


def metadata_path(predictions: Path) -> Path:
    """Where a baseline records how it made the predictions."""
    return predictions.parent / f"{system_name(str(predictions))}.meta.json"


def predictions_in(folder: Path) -> list[Path]:
    """The seed files in a folder, or in a folder that train-baseline wrote."""
    runs = sorted([*folder.glob("predictions.json"), *folder.glob("seed-*/predictions.json")])
    if runs and all(run.with_name("run.json").exists() for run in runs):
        return runs
    files = [file for file in folder.iterdir() if file.name.endswith(SUFFIXES) and not file.name.startswith(".")]
    return sorted(file for file in files if not file.name.endswith(".meta.json")) or runs


def read_content(path: str) -> bytes:
    """The uncompressed bytes of a file, or of standard input for `-`."""
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise MwozbenchError(f"Cannot read {path}: {error.strerror}. Give the path of a predictions file.") from None
    return uncompressed(content, path)


def uncompressed(content: bytes, path: str) -> bytes:
    if content.startswith(b"\x1f\x8b") and len(content) <= MAX_FILE_BYTES:
        import gzip

        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise MwozbenchError(f"{path} is a damaged gzip file ({error}). Copy or write it again.") from None
    if len(content) > MAX_FILE_BYTES:
        raise MwozbenchError(
            f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB uncompressed. "
            "Keep only responses, states and domains in it."
        )
    return content


def parse(content: bytes, source: str) -> Any:
    """One JSON document, or the list of the documents in a JSON Lines file."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise MwozbenchError(f"{source} is not UTF-8 text (line {line}). Save it as UTF-8.") from None
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    documents = []
    position = 0
    try:
        while (position := _WHITE_SPACE(text, position).end()) < len(text):  # type: ignore[union-attr]
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 20, 0) : error.pos + 20]
        raise MwozbenchError(
            f"{source} is not valid JSON at line {error.lineno}, column {error.colno}, near {near!r}: {error.msg}. "
            "Write it with json.dump; comments, single quotes and trailing commas are not JSON."
        ) from None
    except RecursionError:
        raise MwozbenchError(f"{source} is nested too deeply: predictions need five levels.") from None
    except ValueError:
        raise MwozbenchError(f"{source} holds a number with thousands of digits. Remove it.") from None
    if not documents:
        raise MwozbenchError(f"{source} is empty. Did the program that writes it finish?")
    return documents[0] if len(documents) == 1 else documents


_WHITE_SPACE = re.compile(r"\s*").match


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    repeated = Repeated(found)
    repeated.keys_repeated = [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]
    return repeated


def to_text(predictions: Mapping[str, object]) -> str:
    """The standard layout, one dialogue a line."""
    lines = (f"{json.dumps(name)}: {json.dumps(turns, ensure_ascii=False)}" for name, turns in predictions.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
