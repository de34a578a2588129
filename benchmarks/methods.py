"""Each method beside its peer, and the time that `erase` and `compare-methods` take."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import PEER_JOBS, SHARED, UNSLANT, made, print_table, run, verdict

import unslant

NEWS = SHARED / "data/en/vectors/googlenews_31k_unit.bin"
PEERS = {"inlp": "scikit-learn", "leace": "concept-erasure"}


def measure(peer_python: Path, work: Path, table: Path | None) -> None:
    if not NEWS.exists():
        raise SystemExit(f"The benchmark of the methods needs {NEWS}.")
    news = unslant.load(NEWS)

    def whole(name: str) -> object:
        return getattr(unslant.debias, name.replace("-", "_"))(news)(news).vectors

    rows = []
    for name, theirs in run(peer_python, PEER_JOBS, "methods", NEWS).reported.items():
        ours = min(_seconds(partial(whole, name)) for _ in range(2 if name in ("ran", "inlp") else 3))
        ours, target, unit = (ours / len(news), 100, " a word") if name == "ran" else (ours, 1, "")
        ratio = theirs / ours
        met = f"{target}×: {verdict(ratio >= target)}"
        rows.append(
            [f"`{name}`", PEERS.get(name, "WEFE"), f"{theirs:.2g} s{unit}", f"{ours:.2g} s", f"{ratio:.1f}×", met]
        )

    large = unslant.load(table or made(work / "full.vec", "make_full_table.py", "--table"))
    for label, seconds, most in [
        (f"Fit `erase`, {len(large):,} rows", _seconds(lambda: unslant.debias.erase(large)), 30),
        ("`unslant compare-methods`", run(UNSLANT, "compare-methods", NEWS).seconds, 120),
    ]:
        rows.append([label, "", "", f"{seconds:.0f} s", "", f"{most} s: {verdict(seconds <= most)}"])
    print_table(["Method", "Peer", "Its time", "unslant", "Ratio", "Target"], rows)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
