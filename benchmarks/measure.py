"""Timing a process, and printing what was measured beside its target."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"
PEER_JOBS = Path(__file__).with_name("peer_jobs.py")
UNSLANT = Path(sys.executable).with_name("unslant")


@dataclass(frozen=True)
class Run:
    seconds: float
    private_mb: float  # The peak of memory that no file backs, so that the system cannot reclaim it.
    output: str

    @property
    def reported(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def run(*command: object) -> Run:
    peak = 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=errors)
        while process.poll() is None:
            peak = max(peak, _private_kb(process.pid))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        return Run(seconds, peak * 1024 / 1e6, output.read())


def _private_kb(pid: int) -> int:
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem")))
    return 0


def median_run(attempt: Callable[[], Run], times: int = 3) -> Run:
    return sorted((attempt() for _ in range(times)), key=lambda done: done.seconds)[times // 2]


def made(path: Path, script: str, option: str) -> Path:
    """Real data that a script beside the reference data builds."""
    if not path.exists():
        if not (SHARED / "data/en" / script).exists():
            raise SystemExit(f'Name your own data: make bench ARGS="{option} FILE"')
        run(sys.executable, SHARED / "data/en" / script, path)
    return path


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
