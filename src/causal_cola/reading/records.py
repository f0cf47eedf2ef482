"""The rows of a JSON Lines, JSON, CSV or TSV file, each with its line number."""

import csv
import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError
from causal_cola.reading.files import display_name, open_text

logger = logging.getLogger(__name__)

EVENT_COLUMN = re.compile(r"(?:sentence|event)_?(\d{1,3})")
_CONTENT_COLUMN = re.compile(rf"story|text|events|e0|scores|{EVENT_COLUMN.pattern}")
_LINES_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Record:
    """One row, its field names in lower case. A row that could not be parsed has a `problem` instead."""

    source: str
    line: int
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None

    def error(self, message: object) -> InputError:
        return InputError(f"{self.source}, line {self.line}: {message}")


def read_records(path: str | Path) -> Iterator[Record]:
    """Stream a file's rows."""
    with open_text(path) as text:
        yield from parse_records(display_name(path), text)


def parse_records(source: str, text: Iterator[str]) -> Iterator[Record]:
    """The content decides the format: COPES.json, for one, is JSON Lines."""
    skipped, first = next(((number, line) for number, line in enumerate(text) if line.strip()), (0, ""))
    if not first:
        raise InputError(f"{source} is empty")
    lines = itertools.chain(["\n"] * skipped, [first], text)
    if re.match(r"""\s*(\{\s*$|\[\s*($|[{\[\]"]))""", first):
        yield from _json_document(source, "".join(lines))
    elif first.lstrip().startswith("{") or Path(source).suffix.lower() in (".jsonl", ".ndjson"):
        yield from _json_lines(source, lines)
    else:
        yield from _table(source, lines)


def _field_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _json_record(source: str, line: int, value: object) -> Record:
    if isinstance(value, list):
        value = {"story": value}
    if not isinstance(value, dict):
        return Record(source, line, problem='expected an object such as {"story": [...]}')
    return Record(source, line, {_field_name(name): item for name, item in value.items()})


def _json_lines(source: str, lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _json_record(source, number, json.loads(line))
            except (ValueError, RecursionError) as error:
                yield Record(source, number, problem=f"not valid JSON ({getattr(error, 'msg', 'too large')})")


def _json_document(source: str, text: str) -> Iterator[Record]:
    """An array of rows, or indented objects one after another, as jq prints them."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,]*")
    position = len(text) - len(text.lstrip())
    line, counted = 1, 0
    try:
        first, end = decoder.raw_decode(text, position)
        if isinstance(first, list) and not text[end:].strip() and not any(isinstance(row, str) for row in first):
            text, position = text.rstrip()[:-1], position + 1
        while (position := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            line, counted = line + text.count("\n", counted, position), position
            value, position = decoder.raw_decode(text, position)
            yield _json_record(source, line, value)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON (too large)") from error


def _table(source: str, lines: Iterator[str]) -> Iterator[Record]:
    header_line, delimiter, names = _find_header(source, lines)
    named = [name for name in names if name]
    if len(set(named)) < len(named):
        repeated = next(name for name in named if named.count(name) > 1)
        raise InputError(f"{source}, line {header_line}: two columns are called {repeated!r}")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f'{source}, line {line}: broken quoting ({error}); check its " marks') from error
        if not any(cell.strip() for cell in cells) or [_field_name(cell) for cell in cells] == names:
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            yield Record(source, line, problem=f"more cells than columns; quote text that holds {delimiter!r}")
        else:
            yield Record(source, line, dict(zip(names, map(str.strip, cells + [""] * len(names)), strict=False)))


def _find_header(source: str, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The first line that names a column we know, and the separator under which it does."""
    above = 0
    for number, line in enumerate(itertools.islice(lines, _LINES_ABOVE_HEADER), 1):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            names = [_field_name(cell) for cell in cells]
            if any(_CONTENT_COLUMN.fullmatch(name) for name in names):
                if above:
                    logger.info("%s: the header is line %d; the lines above it are not data", source, number)
                return number, delimiter, names
        above += bool(line.strip())
    raise InputError(f"{source} is neither JSON Lines nor a table with a 'story', 'text' or 'sentence1' column header")
