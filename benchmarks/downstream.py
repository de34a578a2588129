"""Five runs of chunking on CoNLL-2000 for two tables."""

from pathlib import Path

from measure import SHARED, UNSLANT, run, verdict


def measure(work: Path) -> None:
    data = SHARED / "data/en"
    if not data.exists():
        print("Chunking is not measured: the reference data in ../shared is absent.")
        return
    table, fair = data / "vectors/googlenews_31k_unit.bin", work / "fair.bin"
    run(UNSLANT, "debias", table, "-o", fair, "--no-audit")
    files = [f"--{part}={data}/tagging/conll2000_{part}.txt.gz" for part in ("train", "test")]
    seconds = run(UNSLANT, "evaluate", table, fair, "--task", "chunk", "--runs", 5, *files).seconds
    print(f"Five runs of chunking for two tables: {seconds:.0f} s. Target 300: {verdict(seconds <= 300)}.")
