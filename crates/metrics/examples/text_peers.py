"""Compares the text metrics with sacreBLEU, NLTK and seqeval, and times BLEU.

Pairs are seeded edits of the sentences in a text file, one sentence to a line.
Needs `pip install 'sacrebleu[ja]' nltk seqeval`, and WordNet among NLTK's data.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ipadic  # type: ignore
from nltk.corpus import wordnet  # type: ignore
from nltk.translate.meteor_score import meteor_score  # type: ignore
from sacrebleu.metrics.bleu import BLEU
from seqeval.metrics import f1_score  # type: ignore

Pair = tuple[str, list[str], list[str], list[str]]
ODD = [
    *".,-(　 \t😀𠮷ｶ１É",
    "&amp;",
    "3.5",
    "1,000",
    "a.,5",
    "ア" * 30,
    "x" * 26,
    "-\n",
]
TAGS = ["O"] * 6 + [f"{prefix}-{kind}" for prefix in "BBIIES" for kind in ("A", "B-C")]


def edited(words: list[str], pool: list[str], rng: random.Random) -> list[str]:
    """Drops, inserts, moves, inflects and replaces words, at a rate of its own."""
    rate = rng.random() * 0.8
    result: list[str] = []
    for word in words:
        if rng.random() >= rate:
            result.append(word)
            continue
        synonyms = [name for s in wordnet.synsets(word) for name in s.lemma_names()]
        inflected = word + rng.choice(["s", "ed", "ing", "ly", "ness"])
        options = [[""], pool, ODD, [word.upper()], [inflected], synonyms or pool]
        position = rng.randint(0, len(result)) if rng.random() < 0.2 else len(result)
        result.insert(position, rng.choice(rng.choice(options)))
    return result[: rng.randint(0, 4)] if rng.random() < 0.03 else result


def make_pairs(sentences: list[list[str]], joint: str, count: int) -> list[Pair]:
    """Gives each pair up to three references, and a pair of tag sequences."""
    rng = random.Random(1)
    pool = [word for sentence in sentences for word in sentence]
    pairs: list[Pair] = []
    for _ in range(count):
        words = rng.choice(sentences)
        texts = [joint.join(edited(words, pool, rng)) for _ in range(rng.randint(2, 4))]
        gold = rng.choices(TAGS, k=rng.randint(1, 30))
        predicted = [tag if rng.random() < 0.8 else rng.choice(TAGS) for tag in gold]
        pairs.append((texts[0], texts[1:], gold, predicted))
    return pairs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text_scores", help="the built example")
    parser.add_argument("sentences", type=Path)
    parser.add_argument("wordnet", help="the folder that NLTK reads WordNet from")
    parser.add_argument("--tokenize", choices=["13a", "ja-mecab"], default="13a")
    parser.add_argument("--pairs", type=int, default=5000)
    args = parser.parse_args()
    is_japanese = args.tokenize == "ja-mecab"

    bleu = BLEU(tokenize=args.tokenize, effective_order=True)
    lines = args.sentences.read_text(encoding="utf-8").splitlines()
    sentences = [bleu.tokenizer(line).split() for line in lines if line.strip()]
    pairs = make_pairs(sentences, "" if is_japanese else " ", args.pairs)
    hypotheses, references = [p[0] for p in pairs], [[p[1][0] for p in pairs]]

    our_seconds, their_seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pairs.jsonl")
        file.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
        command = [args.text_scores, file, args.wordnet, *[ipadic.DICDIR] * is_japanese]
        for _ in range(5):
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
            corpus, *segments = map(json.loads, output.splitlines())
            our_seconds.append(corpus["seconds"])
            peer = BLEU(tokenize=args.tokenize, force=True)
            # sacreBLEU remembers what it has tokenized.
            for tokenizer in peer.tokenizer, *vars(peer.tokenizer).values():
                if callable(tokenizer):
                    vars(type(tokenizer))["__call__"].cache_clear()
            start = time.perf_counter()
            peer.corpus_score(hypotheses, references)
            their_seconds.append(time.perf_counter() - start)

    gaps = dict.fromkeys(["words", "corpus bleu", "bleu", "meteor", "f1"], 0.0)
    for order, ours in enumerate(corpus["bleu"], start=1):
        peer = BLEU(tokenize=args.tokenize, force=True, max_ngram_order=order)
        gap = abs(ours - peer.corpus_score(hypotheses, references).score)
        gaps["corpus bleu"] = max(gaps["corpus bleu"], gap)
    for (hypothesis, texts, gold, predicted), ours in zip(pairs, segments, strict=True):
        words, *others = (
            bleu.tokenizer(t.rstrip()).split() for t in [hypothesis, *texts]
        )
        gaps["words"] += words != ours["words"]
        theirs = {
            "bleu": bleu.sentence_score(hypothesis, texts).score,
            "meteor": meteor_score(others, words),
            "f1": f1_score([gold], [predicted], zero_division=0),
        }
        for name, score in theirs.items():
            gaps[name] = max(gaps[name], abs(score - ours[name]))

    print(f"{len(pairs)} pairs; sentences split differently, then largest gaps: {gaps}")
    fastest, peer_fastest = min(our_seconds), min(their_seconds)
    print(
        f"BLEU {fastest:.4f} s, sacreBLEU {peer_fastest:.4f} s: {peer_fastest / fastest:.1f}x"
    )
    return int(max(gaps.values()) >= 5e-5)


if __name__ == "__main__":
    sys.exit(main())
