"""A study's cells and tables."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from ._result import Reported


@dataclass(frozen=True)
class Drawing:
    title: str
    kind: str  # "map": each group's points. "counts": each gender's number of biographies, for each of the labels.
    series: dict[str, list[Any]]
    labels: list[str]


@dataclass(frozen=True)
class Cell:
    embedding: str
    method: str
    options: dict[str, Any]
    languages: list[str]
    task: str
    seed: int
    status: str  # "done", "failed" or "not run"; in a dry run, "to run".
    reason: str | None = None
    figures: dict[str, dict[str, float]] = field(default_factory=dict)  # By language, or "all", and then by metric.
    runs: list[float] = field(default_factory=list)  # The score of each.
    drawing: Drawing | None = None
    warnings: list[str] = field(default_factory=list)
    lexicon: str | None = None  # The one that its table names, if any.


@dataclass(frozen=True)
class Entry:
    value: float | None  # The mean over seeds.
    status: str
    p_value: float | None = None
    mark: str = ""  # † if it is significantly better than the baseline, and * if worse.
    # Of the seeds, or of the runs of a single seed's score. None if they do not differ.
    deviation: float | None = None
    interval: tuple[float, float] | None = None  # 95%, of the mean, by Student's t.


@dataclass(frozen=True)
class StudyRow:
    keys: list[str]
    entries: list[Entry]


@dataclass(frozen=True)
class StudyTable:
    title: str
    note: str
    keys: list[str]  # The headings of the columns that name a row.
    columns: list[str]
    rows: list[StudyRow]
    chart: str | None
    drawings: list[Drawing]
    decimals: int = 3
    against: str | None = None  # The method whose figures were subtracted.


@dataclass(frozen=True)
class MissingInput:
    parameter: str
    value: str
    download: str | None  # Where to get it, if the study says.


@dataclass(frozen=True)
class Study(Reported):
    kind: ClassVar = "study"
    title: str
    summary: str
    file: str
    parameters: dict[str, Any]
    cells: list[Cell]
    tables: list[StudyTable]
    folder: str | None  # None in a dry run.
    computed: int  # The cells that this run did not find in the cache.
    missing: list[MissingInput] = field(default_factory=list)
