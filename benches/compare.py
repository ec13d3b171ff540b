#!/usr/bin/env python3
"""Runs tsumugi and the peers turn about, and prints the median ratios as a Markdown table.

Run it on Linux with the Python that has the packages of peers.py, after
`cargo build --release --workspace --bins --examples`. The variable GUM names a checkout of that corpus.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / "target/release"
T5 = ("--model", "google-t5/t5-small")
AVX2 = ("TSUMUGI_ISA=avx2", "ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "FBGEMM_ENABLE_INSTRUCTIONS=AVX2")
# A row's name, our figure, and each peer's. The peer with the highest is compared.
Reading = tuple[str, float, dict[str, float]]


@dataclass
class Run:
    """A whole process."""

    lines: list[dict[str, Any]]
    seconds: float
    gibibytes: float

    def rates(self, unit: str = "tokens_per_s", decoding: str | None = None) -> dict[str, float]:
        return {it["peer"]: it[unit] for it in self.lines if unit in it and it.get("decoding") == decoding}


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
        lines = [json.loads(line) for line in child.stdout or () if line.startswith("{") and '"peer"' in line]
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    print(*lines, sep="\n", file=sys.stderr)
    return Run(lines, time.perf_counter() - start, usage.ru_maxrss / 2**20)


def peers(*arguments: object, under: tuple[str, ...] = ()) -> Run:
    return run(*under, sys.executable, HERE / "peers.py", *arguments)


def library(*arguments: object, under: tuple[str, ...] = ()) -> Run:
    return run(*under, RELEASE / "examples/throughput", *arguments)


def command(*arguments: object) -> Run:
    return run(RELEASE / "tsumugi", *arguments)


def made(scratch: Path, job: str, *options: object) -> Path:
    """The folder that a job of peers.py writes, once for all rounds."""
    folder = scratch / "-".join(map(str, (job, *options)))
    if not folder.exists():
        peers(job, folder, *options)
    return folder


def both_precisions(name: str, ours: Run, theirs: Run) -> Iterator[Reading]:
    yield f"{name}, int8 (tokens/s)", ours.rates()["tsumugi-int8"], theirs.rates()
    floats = {peer: rate for peer, rate in theirs.rates().items() if "int8" not in peer}
    yield f"{name}, 16 bits (tokens/s)", ours.rates()["tsumugi-bf16"], floats


def encode(scratch: Path) -> Iterator[Reading]:
    folder = made(scratch, "texts", "--docs", 12)
    theirs = peers("encode", folder, "--only", "int8|vino|bf16")
    yield "`parse`, whole process (tokens/s)", theirs.lines[0]["tokens"] / command("parse", folder).seconds, theirs.rates()
    yield from both_precisions("12 layers of roberta-base", library("encode", folder, "--batch", 4), theirs)


def finetune(scratch: Path) -> Iterator[Reading]:
    jobs = {
        "roberta-base": ("finetune", made(scratch, "texts", "--docs", 3)),
        "t5-small": ("finetune_t5", made(scratch, "sources", "--docs", 48), *T5),
    }
    for name, job in jobs.items():
        theirs, ours = peers(*job), library(*job)
        yield f"fine-tuning {name} (tokens/s)", ours.rates()["tsumugi-bf16"], theirs.rates()
        yield f"fine-tuning {name} (peak GiB)", ours.gibibytes, dict.fromkeys(theirs.rates(), theirs.gibibytes)


def translate(scratch: Path) -> Iterator[Reading]:
    job = ("translate", made(scratch, "sources", "--docs", 128), *T5)
    sides = peers(*job, "--only", "ctranslate2"), library(*job)
    for decoding in ("greedy", "top-p x4"):
        theirs, ours = (side.rates("sentences_per_s", decoding) for side in sides)
        yield f"t5-small, {decoding} (sentences/s)", ours["tsumugi-int8"], theirs


def tag(scratch: Path) -> Iterator[Reading]:
    folder, passages = scratch / "papers", sorted((HERE.parent / "data/khcoder/papers").iterdir())
    folder.mkdir(exist_ok=True)
    for paper in range(20):
        chosen = random.Random(paper).sample(passages, len(passages) // 4)
        (folder / f"{paper}.txt").write_bytes(b"\n\n".join(file.read_bytes() for file in chosen))
    theirs = peers("tag", folder, "--only", "int8|bf16")
    rate = theirs.lines[0]["tokens"] / command("extract", folder).seconds
    yield "`extract`, whole process (tokens/s)", rate, theirs.rates()


def untuned(scratch: Path) -> Iterator[Reading]:
    def encoding(name: str, *job: object, under: tuple[str, ...] = ()) -> Iterator[Reading]:
        theirs = peers("encode", *job, "--only", "pytorch", under=under)
        return both_precisions(name, library("encode", *job, under=under), theirs)

    documents = made(scratch, "texts", "--docs", 2)
    yield from encoding("one sentence at a time", made(scratch, "sentences", "--docs", 24))
    yield from encoding("MiniLM, 384 wide", documents, "--model", "sentence-transformers/all-MiniLM-L6-v2")
    yield from encoding("1,024 wide", documents, "--model", made(scratch, "generate", "--model", "wide"))
    yield from encoding("DeBERTa-v3's shape", documents, "--model", made(scratch, "generate", "--model", "deberta"))
    yield from encoding("one thread", documents, under=("taskset", "-c", str(min(os.sched_getaffinity(0)))))
    yield from encoding("AVX2 forced", documents, under=("env", *AVX2))

    tiny = made(scratch, "sentences", "--docs", 2000)
    theirs = peers("encode", tiny, "--docs", 256, "--batch", 32, "--only", "pytorch")
    files = {peer: 256 * rate / theirs.lines[0]["tokens"] for peer, rate in theirs.rates().items()}
    yield "`parse`, 2,000 files of a sentence (files/s)", 2000 / command("parse", tiny).seconds, files

    marian = ("--model", made(scratch, "generate", "--model", "marian"), "--max-tokens", 32)
    job = ("translate", made(scratch, "sources", "--docs", 48), *marian)
    sides = peers(*job, "--only", "pytorch"), library(*job, "--greedy-only")
    their_rates, our_rates = (side.rates("sentences_per_s", "greedy") for side in sides)
    yield "Marian in OPUS-MT's shape (sentences/s)", our_rates["tsumugi-int8"], their_rates


def long_document(scratch: Path) -> Iterator[Reading]:
    """Only the default model is shipped, so the published parsers get two layers and one short epoch."""
    whole = "\n".join(file.read_text() for file in sorted(made(scratch, "texts").iterdir()))
    for parser in ("default", "top-down", "shift-reduce"):
        model = () if parser == "default" else ("--model", scratch / parser)
        if model and not (scratch / parser).exists():
            trees = sorted(Path(os.environ["GUM"], "rst/rstweb").glob("GUM_[a-q]*"))[::8]
            command("convert", *trees, "--to", "json", "--out", scratch / "trees")
            small = ("--layers", 2, "--lora", 8, "--epochs", 1, "--rate", 1e-3)
            command("train", scratch / "trees", "--out", scratch / parser, "--parser", parser, *small)
        runs = []
        for share in (10, 1):
            (scratch / "long.txt").write_text(whole[: len(whole) // share])
            runs.append(command("parse", scratch / "long.txt", "--to", "json", *model))
        tenth, full = runs
        yield f"200,000 tokens, {parser} parser (s)", full.seconds, {"a tenth of them": tenth.seconds}
        yield f"200,000 tokens, {parser} parser (peak GiB)", full.gibibytes, {"a tenth of them": tenth.gibibytes}


def print_table(rows: dict[str, list[Reading]]) -> None:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    print("| work | tsumugi | against | its figure | ratio |\n|---|---|---|---|---|")
    for name, readings in rows.items():
        medians = {peer: statistics.median(it[2][peer] for it in readings) for peer in readings[0][2]}
        best = max(medians, key=medians.__getitem__)
        ours = statistics.median(it[1] for it in readings)
        ratio = statistics.median(it[1] / it[2][best] for it in readings)
        print(f"| {name} | {figure(ours)} | {best} | {figure(medians[best])} | {ratio:.2f} |")


JOBS = {job.__name__: job for job in (encode, finetune, translate, tag, untuned, long_document)}

if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    cli.add_argument("--rounds", type=int, default=3)
    args = cli.parse_args()
    rows: dict[str, list[Reading]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for name in (args.jobs or list(JOBS)) * args.rounds:
            for reading in JOBS[name](Path(scratch)):
                print(reading, file=sys.stderr)
                rows[reading[0]].append(reading)
    print_table(rows)
