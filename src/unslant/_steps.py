"""The few kinds of step that transforms are made of. Their fields are what a saved transform stores."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias, get_args

import numpy as np

from ._arrays import Floats, Rows
from ._quantizing import LEVELS, quantized
from ._vocabulary import encoded


@dataclass(frozen=True, eq=False)
class LowRank:
    """The affine map x + (x @ read.T) @ write + shift, kept as two thin factors."""

    kind: ClassVar = "low-rank"
    is_affine: ClassVar = True
    read: Rows
    write: Rows
    shift: Rows

    @staticmethod
    def removing(basis: Floats) -> "LowRank":
        """The projection that takes the orthonormal rows of `basis` out of every vector."""
        read = np.ascontiguousarray(basis, dtype=np.float32)
        return LowRank(read, -read, np.zeros(read.shape[1], np.float32))

    def fits(self, dim: int) -> bool:
        return self.read.shape == self.write.shape == (len(self.read), dim) and self.shift.shape == (dim,)

    def __call__(self, rows: Rows, words: Sequence[str], lang: str | None) -> Rows:
        from ._step_kernels import add_low_rank

        return add_low_rank(rows, self.read, self.write, self.shift)


@dataclass(frozen=True, eq=False)
class Linear:
    """The map x @ matrix."""

    kind: ClassVar = "linear"
    is_affine: ClassVar = True
    matrix: Rows

    def fits(self, dim: int) -> bool:
        return self.matrix.shape == (dim, dim)

    def __call__(self, rows: Rows, words: Sequence[str], lang: str | None) -> Rows:
        # BLAS sums in an order that depends on the block's shape. In float64 that all but never reaches a float32.
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(np.matmul(rows, self.matrix, dtype=np.float64), dtype=np.float32)


@dataclass(frozen=True)
class Noise:
    """Gaussian noise that depends only on the seed, the language, the word's bytes and the column."""

    kind: ClassVar = "noise"
    is_affine: ClassVar = False
    sigma: float
    seed: int
    lang: str

    def fits(self, dim: int) -> bool:
        return math.isfinite(self.sigma)

    def __call__(self, rows: Rows, words: Sequence[str], lang: str | None) -> Rows:
        from ._step_kernels import add_noise

        prefix = encoded(f"{self.seed}\0{(lang or self.lang).lower()}\0")
        digests = b"".join(hashlib.blake2b(prefix + encoded(word), digest_size=8).digest() for word in words)
        return add_noise(rows, np.frombuffer(digests, "<u8"), float(self.sigma))


@dataclass(frozen=True)
class Rounding:
    """Word2Bits' levels. A zero row is padding, and stays."""

    kind: ClassVar = "rounding"
    is_affine: ClassVar = False
    bits: int
    edge: float

    def fits(self, dim: int) -> bool:
        return self.bits in LEVELS and math.isfinite(self.edge)

    def __call__(self, rows: Rows, words: Sequence[str], lang: str | None) -> Rows:
        return np.where(rows.any(axis=1, keepdims=True), quantized(rows, self.bits, self.edge), np.float32(0))


Step: TypeAlias = LowRank | Linear | Noise | Rounding
STEPS: dict[str, type[Step]] = {step.kind: step for step in get_args(Step)}
