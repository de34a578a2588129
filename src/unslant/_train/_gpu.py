"""Training on a CUDA device. The CPU's threads plan, and the device takes the steps."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._base import InputError, explained, in_order, require_extra, warn
from .._core import Rows
from ._plan import Outcome, Plan
from ._settings import BATCH, Settings

MAX_DIM = 1_024  # A thread a column, in one block.
LEAST_CAPABILITY = 60  # atomicAdd takes a double from compute capability 6.0 on.
MOST_BLOCKS = 32  # With many more, the stale steps that pile up on frequent rows make training diverge.
WORDS_A_BLOCK = 128  # A small vocabulary gets few blocks, or they would all race on the same rows.


def block_threads(settings: Settings) -> int:
    return -(-settings.dim // 32) * 32


def source(settings: Settings) -> str:
    """The kernel, with the run's sizes as constants, so that its loops unroll into registers."""
    sizes = {"BITS": settings.bits, "DIM": settings.dim, "WIDTH": settings.width, "THREADS": block_threads(settings)}
    sizes |= {"WINDOW": settings.window, "NEGATIVES": settings.negative, "DRAWN": settings.drawn, "BATCH": BATCH}
    defined = "".join(f"#define {name} {size}\n" for name, size in sizes.items())
    return defined + Path(__file__).with_name("cbow.cu").read_text(encoding="utf-8")


class Gpu:
    span = 1 << 21

    def __init__(self, settings: Settings, threads: int) -> None:
        if settings.dim > MAX_DIM:
            raise InputError(f"The GPU trains up to {MAX_DIM:,} dimensions, not {settings.dim:,}. Use --device cpu.")
        require_extra("cupy", "gpu", "Training on a GPU, and not with --device cpu,")
        import cupy

        try:
            capability = int(cupy.cuda.Device().compute_capability)
        except RuntimeError as error:
            raise InputError(f"There is no CUDA device to train on ({error}). Use --device cpu.") from error
        if capability < LEAST_CAPABILITY:
            raise InputError(
                f"This GPU has compute capability {capability / 10}, and training needs {LEAST_CAPABILITY / 10} "
                "or more. Use --device cpu."
            )
        self._cupy: Any = cupy
        self._kernel = cupy.RawKernel(source(settings), "learn")
        with explained("Cannot compile the kernel for this GPU", "Update its driver, or use --device cpu."):
            self._kernel.compile()
        warn("Training on a GPU is untested. Compare the vectors with those of --device cpu before you rely on them.")
        self._block = block_threads(settings)
        self._threads = threads

    def run_epoch(self, inputs: Rows, outputs: Rows, jobs: Iterable[Callable[[], Plan]]) -> Iterator[Outcome]:
        cupy = self._cupy
        tables = cupy.asarray(inputs), cupy.asarray(outputs)
        blocks = max(1, min(MOST_BLOCKS, len(inputs) // WORDS_A_BLOCK))
        for plan in in_order(lambda job: job(), jobs, self._threads):
            steps = map(cupy.asarray, (plan.words, plan.windows, plan.negatives, plan.rates))
            loss = cupy.zeros(1, np.float64)
            self._kernel((blocks,), (self._block,), (*tables, *steps, np.int32(len(plan.words)), loss))
            yield Outcome(plan.tokens, len(plan.words), float(loss.get()[0]))
        for on_device, on_host in zip(tables, (inputs, outputs), strict=True):
            on_device.get(out=on_host)
