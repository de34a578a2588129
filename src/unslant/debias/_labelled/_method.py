"""The methods for labelled rows, by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..._base import InputError, counted, key_of, quoted, require_at_least, some
from ..._core import Labelled, Step, Transform
from ..._core.results import Fit
from ._erase import ROUNDS, erase
from ._inlp import inlp
from ._leace import leace
from ._sums import Sums

OPTIONS = {"leace": ("shrink",), "inlp": ("rounds",), "erase": ("rounds",)}  # leace always shrinks here.
SAMPLE = 20_000  # The rows that a method learns from, if sums are not enough.
MIN_ROWS = 2  # In each of two groups.


@dataclass(frozen=True)
class LabelledMethod:
    name: str
    rounds: int | None = None

    @staticmethod
    def named(typed: str, options: Mapping[str, Any]) -> "LabelledMethod":
        if (name := key_of(typed)) not in OPTIONS:
            raise InputError(f"There is no method {typed!r} for labelled rows. Choose from: {', '.join(OPTIONS)}.")
        for option in (option for option in options if option not in OPTIONS[name]):
            raise InputError(f"{option} is not an option of {name} on labelled rows. Leave it out.")
        require_at_least("rounds", options.get("rounds", 1), 1)
        return LabelledMethod(name, options.get("rounds"))

    @property
    def sample_size(self) -> int:
        return 0 if self.name == "leace" else SAMPLE

    def fit(self, sums: Sums, sample: Labelled, source: str, label: str, keep: str | None, seed: int) -> Transform:
        """`sums` are of all the rows to fit, and `sample` holds `sample_size` of them. The names are for messages."""
        _require_groups(Sums.of(sample) if self.sample_size else sums, source, label, keep)
        if (groups := len({group for _, group in sums.cells})) > (dim := len(sums.products)):
            raise InputError(
                f"Removing what tells {groups:,} groups of {quoted(label)} apart would leave nothing of "
                f"{counted(dim, 'dimension')}. Put them into fewer groups, such as ranges."
            )
        steps: list[Step]
        if self.name == "leace":
            steps, count, done = [leace(sums)], sums.count, f"Gave the {label} groups one mean"
        elif self.name == "erase":
            steps, count = erase(sums, sample, self.rounds or ROUNDS), len(sample)
            done = f"Moved rows in {counted(self.rounds or ROUNDS, 'round')} against a kernel classifier of {label}"
        else:
            projection, removed = inlp(sample, self.rounds)
            steps, count = [projection], len(sample)
            done = f"Projected out {counted(removed, 'direction')} that told {label}"
        summary = f"{done}{f' within each {keep}' if keep else ''}, fitted on {counted(count, 'row')}."
        options = {"label_column": label, "keep_column": keep, "rows": count, "rounds": self.rounds, "seed": seed}
        return Transform(dim, steps, [Fit(self.name, summary, source, options)])


def _require_groups(sums: Sums, source: str, label: str, keep: str | None) -> None:
    if sums.cells and ((sums.table()[0] >= MIN_ROWS).sum(axis=1) > 1).any():
        return
    groups = sorted({group for _, group in sums.cells})
    raise InputError(
        f"Fitting needs two groups of {quoted(label)} with {MIN_ROWS} rows each{f' in one {keep}' if keep else ''}, "
        f"and {source} gives {counted(sums.count, 'row')} to fit{f', of {some(groups)}' if groups else ''}. "
        f"Give more rows{', or keep another column' if keep else ''}."
    )
