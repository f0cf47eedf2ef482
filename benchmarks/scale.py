"""Time and memory as stories grow longer and more: python benchmarks/scale.py length|throughput|corpus."""

import argparse
import itertools
import json
import tempfile
from pathlib import Path

from measure import COLA, ROOT, header, measure, row


def stories(*files: Path) -> list[list[str]]:
    return [json.loads(line)["story"] for file in files for line in file.read_text().splitlines()]


def length(folder: Path) -> None:
    """Stories told one after another, so that no event repeats."""
    events = list(dict.fromkeys(itertools.chain(*stories(ROOT / "data" / "valid" / "plain.jsonl"))))
    header("method", "events", "seconds", "peak GB")
    for method, count in itertools.product(("combined", "cola"), (5, 50, 200)):
        (folder / "story.json").write_text(json.dumps({"story": events[:count]}))
        run = measure([*COLA, "explain", folder / "story.json", "--method", method, "--device", "cpu"])
        row(method, count, f"{run.seconds:.1f}", f"{run.gigabytes:.2f}")


def batch(folder: Path, told: list[list[str]], counts: list[int]) -> None:
    header("stories", "seconds", "stories a second", "peak GB")
    for count in counts:
        (folder / "in.jsonl").write_text("".join(f"{json.dumps({'story': story})}\n" for story in told[:count]))
        run = measure([*COLA, "batch", folder / "in.jsonl", "-o", folder / f"{count}.jsonl", "--method", "reader"])
        row(len(told[:count]), f"{run.seconds:.0f}", f"{len(told[:count]) / run.seconds:.1f}", f"{run.gigabytes:.3f}")


def throughput(folder: Path) -> None:
    """Everyday stories of five and six events."""
    batch(folder, stories(ROOT / "data" / "train" / "stories-plain.jsonl"), [300])


def corpus(folder: Path) -> None:
    """Distinct stories of two events, which keeps the run short."""
    told = stories(
        *sorted((ROOT / "data" / "train").glob("stories-*.jsonl")), ROOT / "data" / "train" / "narratives.jsonl"
    )
    pairs = dict.fromkeys(pair for story in told for pair in itertools.pairwise(story))
    batch(folder, [list(pair) for pair in pairs], [1_000, 10_000])


if __name__ == "__main__":
    benchmarks = {"length": length, "throughput": throughput, "corpus": corpus}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=benchmarks)
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[parser.parse_args().which](Path(scratch))
