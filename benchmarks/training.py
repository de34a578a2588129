"""Training beside gensim, with the quality of each result."""

import sys
import time
from pathlib import Path

import plain_cbow
from gensim.test.utils import datapath
from measure import PEER_JOBS, UNSLANT, made, print_table, run, verdict

import unslant
from unslant._train._corpus import read_corpus

SIZES = [(200, 3), (128, 1), (800, 1)]  # Dimensions and epochs.
WINDOW, NEGATIVE, THREADS = 8, 24, 2


def measure(peer_python: Path, work: Path, corpus: Path | None) -> None:
    corpus = corpus or made(work / "corpus.txt", "make_corpus.py", "--corpus")
    run(
        UNSLANT, "train", datapath("lee_background.cor"), "-o", work / "warm.bin", "--epochs", 1
    )  # Compiles the kernels.
    speeds = []
    for _ in range(4):
        start = time.perf_counter()
        read_corpus(corpus, corpus.name, 5)
        speeds.append(corpus.stat().st_size / 1e6 / (time.perf_counter() - start))
    speed = sorted(speeds[1:])[1]
    print(f"Encoding the corpus: {speed:.0f} MB/s. Target 100: {verdict(speed >= 100)}.\n")

    rows = []
    for dim, epochs in SIZES:
        theirs = work / f"gensim-{dim}.bin"
        peer = run(peer_python, PEER_JOBS, "train", corpus, theirs, dim, WINDOW, NEGATIVE, epochs, THREADS)
        for bits in (32, 2, 1):
            options = {
                "bits": bits,
                "dim": dim,
                "window": WINDOW,
                "negative": NEGATIVE,
                "epochs": epochs,
                "threads": THREADS,
            }
            out = work / f"unslant-{dim}-{bits}.safetensors"
            ours = run(UNSLANT, "train", corpus, "-o", out, *(f"--{name}={value}" for name, value in options.items()))
            own, other = (
                _quality(unslant.load(out)),
                _quality(unslant.load(theirs) if bits == 32 else plain_cbow.train(corpus, **options)),
            )
            ratio, gap = peer.seconds / ours.seconds, min(mine - peers for mine, peers in zip(own, other, strict=True))
            times = f"{peer.seconds:.0f} s", f"{ours.seconds:.0f} s", f"{ratio:.1f}×: {verdict(ratio >= 4)}"
            scores = (", ".join(f"{score:.3f}" for score in both) for both in (own, other))
            rows.append([f"{dim}, {epochs}", str(bits), *times, *scores, f"{gap:+.3f}: {verdict(gap >= -0.02)}"])
            print(*rows[-1], file=sys.stderr, flush=True)
    print_table(
        [
            "Dimensions, epochs",
            "Bits",
            "gensim",
            "unslant",
            "Target 4×",
            "SimLex, WordSim",
            "The reference's",
            "Worse gap, target −.02",
        ],
        rows,
    )


def _quality(table: unslant.Embedding) -> list[float]:
    tests = (datapath(name) for name in ("simlex999.txt", "wordsim353.tsv"))
    return [unslant.evaluate(table, task="similarity", test=test).results[0].score for test in tests]
