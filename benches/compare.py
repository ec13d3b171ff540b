#!/usr/bin/env python3
"""Runs tsumugi and the peers turn about, and prints the median ratios as a Markdown table.

Run it with the Python that has the packages of peers.py, after
`cargo build --release --workspace --bins --examples`. The variable GUM names a checkout of that corpus.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / "target/release"
# A row's name, our rate, and each peer's.
Reading = tuple[str, float, dict[str, float]]


def lines(*command: object) -> list[dict[str, Any]]:
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    found = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    print(*found, sep="\n", file=sys.stderr)
    return found


def peers(*arguments: object) -> list[dict[str, Any]]:
    return lines(sys.executable, HERE / "peers.py", *arguments)


def rates(found: list[dict[str, Any]], unit: str = "tokens_per_s") -> dict[str, float]:
    return {line["peer"]: line[unit] for line in found if unit in line}


def process(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak GiB of a whole run of the command."""
    start = time.perf_counter()
    child = subprocess.Popen([RELEASE / "tsumugi", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"tsumugi {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def texts(folder: Path, split: str, documents: int) -> list[Path]:
    peers("texts", folder, "--split", split, "--docs", documents)
    return sorted(folder.iterdir())


def encode(scratch: Path, args: argparse.Namespace) -> Iterator[Reading]:
    files = texts(scratch, "train", args.docs)
    theirs = peers("encode", "--split", "train", "--docs", args.docs, "--only", args.only)
    yield "parse, whole process (tokens/s)", theirs[0]["tokens"] / process("parse", *files)[0], rates(theirs)
    ours = rates(lines(RELEASE / "examples/throughput", "encode", *files))
    yield "12 layers in int8 (tokens/s)", ours["tsumugi-int8"], rates(theirs)
    if floats := {peer: rate for peer, rate in rates(theirs).items() if "int8" not in peer}:
        yield "12 layers in floating point (tokens/s)", ours["tsumugi-bf16"], floats


def finetune(scratch: Path, args: argparse.Namespace) -> Iterator[Reading]:
    theirs = rates(peers("finetune", "--docs", 2, "--only", args.only))
    ours = rates(lines(RELEASE / "examples/throughput", "finetune", *texts(scratch, "train", 2)))
    yield "fine-tuning roberta-base (tokens/s)", ours["tsumugi-bf16"], theirs


def translate(scratch: Path, _: argparse.Namespace) -> Iterator[Reading]:
    sides = peers("translate", scratch), lines(RELEASE / "examples/translation_speed", scratch)
    for how in ("greedy", "top-p x4"):
        theirs, ours = (rates([it for it in side if it.get("decoding") == how], "sentences_per_s") for side in sides)
        yield f"t5-small, {how} (sentences/s)", ours["tsumugi-int8"], theirs


def tag(scratch: Path, args: argparse.Namespace) -> Iterator[Reading]:
    papers = HERE.parent / "data/khcoder/papers"
    for copy in range(4):
        (scratch / f"{copy}.txt").write_bytes(
            b"\n\n".join(file.read_bytes() for file in sorted(papers.iterdir())[copy::4])
        )
    theirs = peers("tag", scratch, "--only", args.only)
    yield "extract, whole process (tokens/s)", theirs[0]["tokens"] / process("extract", scratch)[0], rates(theirs)


def long_document(scratch: Path, _: argparse.Namespace) -> Iterator[Reading]:
    whole = "\n".join(file.read_text(encoding="utf-8") for file in texts(scratch, "train", 177))
    for share in (10, 1):
        (scratch / "long.txt").write_text(whole[: len(whole) // share], encoding="utf-8")
        seconds, memory = process("parse", scratch / "long.txt", "--to", "json")
        print(f"1/{share} of GUM's training text as one document: {seconds:.1f} s, {memory:.2f} GiB")
    yield from ()


JOBS = {job.__name__: job for job in (encode, finetune, translate, tag, long_document)}

if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    cli.add_argument("--rounds", type=int, default=3)
    cli.add_argument("--docs", type=int, default=10, help="documents to encode")
    cli.add_argument("--only", default="", help="only peers whose name matches this pattern")
    args = cli.parse_args()
    rows: dict[str, list[Reading]] = defaultdict(list)
    for name in (args.jobs or list(JOBS)) * args.rounds:
        with tempfile.TemporaryDirectory() as scratch:
            for reading in JOBS[name](Path(scratch), args):
                rows[reading[0]].append(reading)
    print("| work | tsumugi | fastest peer | its rate | ratio |\n|---|---|---|---|---|")
    for name, readings in rows.items():
        medians = {peer: statistics.median(it[2][peer] for it in readings) for peer in readings[0][2]}
        best = max(medians, key=medians.__getitem__)
        ours, ratio = (
            statistics.median(it[1] for it in readings),
            statistics.median(it[1] / it[2][best] for it in readings),
        )
        print(f"| {name} | {ours:,.0f} | {best} | {medians[best]:,.1f} | {ratio:.2f} |")
