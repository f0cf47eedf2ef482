"""A finished batch as Parquet, with the JSON's fields as columns."""

import itertools
import json
import tempfile
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

_ROWS_A_GROUP = 500

_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_INTERVENTION = pa.struct({"text": _TEXT, "distance": _REAL, "matched": _FLAG, "outcome": _REAL, "kind": _TEXT})
_BALANCE = pa.struct({"before": _REAL, "after": _REAL})
_EVIDENCE = {
    "effect": _REAL,
    "outcome": _REAL,
    "covariates": pa.list_(_TEXT),
    "interventions": pa.list_(_INTERVENTION),
    "balance": pa.list_(_BALANCE),
}
_CANDIDATE = {
    "index": _WHOLE,
    "text": _TEXT,
    "score": _REAL,
    "rank": _WHOLE,
    "probability": _REAL,
    "contributions": pa.struct(dict.fromkeys(("reader", "effect", "distance", "baseline"), _REAL)),
    "evidence": pa.struct(_EVIDENCE),
}
SCHEMA = pa.schema(
    {
        "version": _WHOLE,
        "id": _TEXT,
        "events": pa.list_(_TEXT),
        "target": _WHOLE,
        "method": _TEXT,
        "causes": pa.list_(_WHOLE),
        "warnings": pa.list_(_TEXT),
        "settings": _TEXT,  # as JSON, since its fields depend on the method
        "candidates": pa.list_(pa.struct(_CANDIDATE)),
        "reply": pa.struct({"text": _TEXT, "parsed": _FLAG}),
        "line": _WHOLE,
        "error": _TEXT,
    }
)


def write_parquet(lines: Path, output: Path) -> None:
    with lines.open("rb") as file, tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        draft = Path(scratch) / output.name
        with parquet.ParquetWriter(draft, SCHEMA) as writer:
            while rows := [json.loads(line) for line in itertools.islice(file, _ROWS_A_GROUP)]:
                flat = list(map(_flat, rows))
                writer.write_table(pa.Table.from_pylist(flat, SCHEMA))
        draft.replace(output)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """A file's name, and so an id, may hold bytes that are not text, which Parquet refuses."""
    texts = {name: row[name].encode(errors="backslashreplace").decode() for name in ("id", "error") if row.get(name)}
    return {**row, **texts, "settings": json.dumps(row["settings"]) if "settings" in row else None}
