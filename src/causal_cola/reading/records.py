"""The rows of a JSON Lines, JSON, CSV or TSV file, each with its line number."""

import csv
import itertools
import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from causal_cola.errors import InputError, first_line, require_extra
from causal_cola.reading.files import display_name, open_text
from causal_cola.story import MAX_STORY_CHARACTERS

logger = logging.getLogger(__name__)

EVENT_COLUMN = re.compile(r"(?:sentence|event)_?(\d{1,3})")
_CONTENT_COLUMN = re.compile(rf"story|text|events|e0|s0|original|scores|{EVENT_COLUMN.pattern}")
_DOCUMENT_OPENING = re.compile(r"\s*(?:\{\s*$|\[\s*(?:$|[{\[\]]))")
_ROW_OPENING = re.compile(r"""\s*(?:\{|\[\s*["\d-])""")
_CODE_FENCE = re.compile(r"```\w*\s*")  # left by copying from a chat or a README
_LINES_ABOVE_HEADER = 20
_TEXT_SUFFIXES = (".txt", ".md")


@dataclass(frozen=True)
class Record:
    """One row, its field names in lower case. A row that could not be parsed has a `problem` instead."""

    source: str
    line: int
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    number: int = 0  # among the rows, from 1
    label: str | None = None  # where lines mean nothing

    @property
    def place(self) -> str:
        return f"{self.source}, {self.label or f'line {self.line}'}"

    def error(self, message: object) -> InputError:
        return InputError(f"{self.place}: {message}")


def read_records(path: str | Path) -> Iterator[Record]:
    """Stream a file's rows, or a folder's texts."""
    if Path(path).is_dir():
        yield from _texts_in(Path(path))
    elif Path(path).suffix.lower() == ".parquet":
        yield from _parquet_rows(Path(path))
    else:
        with open_text(path) as text:
            yield from parse_records(display_name(path), text)


def _texts_in(folder: Path) -> Iterator[Record]:
    """One story a file, in the order that a file manager shows. Its id is its path in the folder."""
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    visible = [name for name in names if not any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)]
    texts = sorted((name.as_posix() for name in visible if name.suffix.lower() in _TEXT_SUFFIXES), key=_natural)
    if not texts:
        raise InputError(f"{folder} holds no {' or '.join(_TEXT_SUFFIXES)} file")
    if others := sorted({name.as_posix() for name in visible} - set(texts)):
        logger.warning("%s: only text files are read, which leaves out %d, such as %s", folder, len(others), others[0])
    for number, name in enumerate(texts, 1):
        record = Record(str(folder), 1, {"id": name}, number=number, label=name)
        try:
            with open_text(folder / name) as file:
                record = replace(record, fields={"id": name, "text": file.read(MAX_STORY_CHARACTERS + 1)})
        except InputError as error:
            record = replace(record, problem=str(error).replace(str(folder / name), "it"))
        yield record


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name


def _parquet_rows(path: Path) -> Iterator[Record]:
    require_extra("pyarrow", "parquet", "Parquet")
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield replace(_json_record(str(path), number, row), number=number, label=f"row {number}")
    except (ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError(f"cannot read {path} as Parquet: {first_line(error)}") from error


def parse_records(source: str, text: Iterator[str]) -> Iterator[Record]:
    """The content decides the format: COPES.json, for one, is JSON Lines."""
    text = ("\n" if _CODE_FENCE.fullmatch(line) else line for line in text)
    skipped, first = next(((number, line) for number, line in enumerate(text) if line.strip()), (0, ""))
    if not first:
        raise InputError(f"{source} is empty")
    lines = itertools.chain(["\n"] * skipped, [first], text)
    is_named_lines = Path(source).suffix.lower() in (".jsonl", ".ndjson")
    is_wrapped_row = _ROW_OPENING.match(first) and not is_named_lines and _json_line(source, 0, first).problem
    if _DOCUMENT_OPENING.match(first) or is_wrapped_row:
        records = _json_document(source, "".join(lines))
    elif _ROW_OPENING.match(first) or is_named_lines:
        records = (_json_line(source, number, line) for number, line in enumerate(lines, 1) if line.strip())
    else:
        records = _table(source, lines)
    return (replace(record, number=number) for number, record in enumerate(records, 1))


def _field_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _json_record(source: str, line: int, value: object) -> Record:
    if isinstance(value, list):
        value = {"scores" if value and isinstance(value[0], int | float) else "story": value}
    if not isinstance(value, dict):
        return Record(source, line, problem='expected an object such as {"story": [...]}')
    return Record(source, line, {_field_name(name): item for name, item in value.items()})


def _json_line(source: str, number: int, line: str) -> Record:
    try:
        return _json_record(source, number, json.loads(line))
    except (ValueError, RecursionError) as error:
        return Record(source, number, problem=f"not valid JSON ({getattr(error, 'msg', 'too large')})")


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
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_STORY_CHARACTERS))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    width = names.index(named[-1]) + 1
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            span = f"broken quoting, up to line {header_line + reader.line_num}"
            yield Record(source, line, problem=f'{span}: put a cell that holds " in quotes, and double its own')
            continue
        if not any(cells) or [_field_name(cell) for cell in cells] == names:
            continue
        if any(cells[width:]):
            yield Record(source, line, problem=f"more cells than columns; quote text that holds {delimiter!r}")
        elif len(cells) < width:
            yield Record(source, line, problem=f"the row ends before column {names[len(cells)]!r}; is it cut short?")
        else:
            yield Record(source, line, dict(zip(names, cells, strict=False)))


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
