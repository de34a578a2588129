"""Results as plain typed values. The terminal, JSON and HTML are renderings of them."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, ClassVar

from ._arrays import Rows
from ._output import Outputs, PathLike, as_path
from ._version import __version__

FORMAT_VERSION = 1


class Result:
    kind: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. The keys never depend on the outcome: what was not measured is None."""
        return {"format_version": FORMAT_VERSION, "kind": self.kind, "unslant_version": __version__, **plain(self)}


class Reported(Result):
    """A result that has a report."""

    def to_html(self) -> str:
        """The report, as one page that works offline."""
        from ._report._page import html, page_of

        return html(page_of(self))

    def save_charts(self, folder: PathLike, *, format: str = "svg") -> None:
        """Write each of the report's charts into the folder, as "svg" or "png"."""
        from ._report._page import chart_files, page_of

        with Outputs() as outputs:
            outputs.make_folder(folder)
            for name, content in chart_files(page_of(self), format).items():
                outputs.open(as_path(folder) / name).write([content])

    def _repr_html_(self) -> str:
        from ._report._page import html, page_of

        return html(page_of(self), whole=False)


def plain(value: Any) -> Any:
    """Dictionaries and lists, without the private fields."""
    if is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in fields(value) if part.name[0] != "_"}
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


@dataclass(frozen=True)
class Table:
    name: str
    words: int
    dim: int


@dataclass(frozen=True)
class LexiconUsed:
    name: str
    language: str
    version: str


@dataclass(frozen=True)
class LooseMatch:
    word: str
    found: str
    kind: str


@dataclass(frozen=True)
class Weat:
    """A positive score says that the first targets lean to the first attributes; 0 is no association."""

    score: float
    effect_size: float
    deviation: str  # "sample" or "population": the standard deviation that the effect size is divided by.
    interval: tuple[float, float]  # 95% bootstrap interval of the effect size.
    p_value: float
    p_exact: bool


@dataclass(frozen=True)
class Association:
    """One association test. If `skipped` gives a reason, the figures are None."""

    name: str
    source: str
    targets: tuple[str, str]
    attributes: tuple[str, str]
    weat: Weat | None
    rnd: dict[str, float] | None
    rnsb: float | None
    skipped: str | None
    missing: list[str]
    loose: list[LooseMatch]
    fitted: list[str]  # The test's words that the lexicon also gives methods to fit on.


@dataclass(frozen=True)
class InBias:
    """If `skipped` gives a reason, the figures are None."""

    value: float | None
    floor: float | None
    interval: tuple[float, float] | None
    words: int
    pairs: int
    skipped: str | None
    missing: list[str]
    loose: list[LooseMatch]


@dataclass(frozen=True)
class Spread:
    pairs: int
    mean: float
    deviation: float


@dataclass(frozen=True)
class Stability:
    """The InBias that projecting out k principal directions leaves, by which of the fit pairs it is fitted on."""

    k: int
    all_pairs: float
    resampled: Spread
    halved: Spread
    single: Spread


@dataclass(frozen=True)
class Closeness:
    """Of the neutral words to the groups, on unit rows. ECT and RIPA are None with more than two groups."""

    direct_bias: float
    mac: float
    ect: float | None
    ripa: float | None
    pairs: str  # "test", or "fit" where no test pair was found.
    gaps: dict[str, float]  # With two groups: each word of the first neutral list, and its lean to the first group.


@dataclass(frozen=True)
class Leaning:
    word: str
    lean: float  # The mean cosine to the group's words, less that to the other groups'.
    original: float | None  # The same in the original, if there is one.


@dataclass(frozen=True)
class Probe:
    value: float  # An accuracy, or a correlation.
    interval: tuple[float, float]
    chance: float


@dataclass(frozen=True)
class Probing:
    """What probes recover of one way to label the words, in the original and in the changed table."""

    words: int
    before: dict[str, Probe]
    after: dict[str, Probe]
    best_before: float  # An accuracy below chance counts as that far above.
    best_after: float
    neighbours_before: Probe | None
    neighbours_after: Probe | None


@dataclass(frozen=True)
class Hidden:
    """If `skipped` gives a reason, the rest is None."""

    verdict: str | None  # "removed", "reduced", "only hidden" or "unchanged".
    fit: Probing | None  # With labels from the fit pairs.
    test: Probing | None  # With labels from the test pairs, which no method sees.
    skipped: str | None

    @property
    def probings(self) -> list[Probing]:
        return [own for own in (self.fit, self.test) if own]

    @property
    def best(self) -> float | None:
        return max((own.best_after for own in self.probings), default=None)


@dataclass(frozen=True)
class BiasAudit:
    groups: list[str]
    inbias: InBias | None  # None where the lexicon has no test pairs or no neutral words.
    inbias_of_forms: InBias | None  # Of occupations that have a form for each group.
    stability: Stability | None  # None in the audit of a changed copy.
    tests: dict[str, Association]
    closeness: Closeness | None
    leaning: dict[str, list[Leaning]]  # By group. With an original, the words that leaned most there.
    hidden: Hidden | None  # None unless there is an original, and the lexicon has fit pairs.
    # For the report's map: the unit rows of the words that lean most, as groups × words × dimensions.
    _ends: Rows | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Overall:
    """Mean absolute figures by the protocol of Liao et al. 2023: raw rows, and the population's deviation."""

    weat: float | None
    effect_size: float | None
    rnd: float | None
    rnsb: float | None
    weighted: bool
    tests: list[str]
    skipped: dict[str, str]


@dataclass(frozen=True)
class Utility:
    """How much of the original's geometry is left. If `skipped` gives a reason, one figure or both are None."""

    neighbour_overlap: float | None
    cosine_drift: float | None
    neighbours: int
    words: int
    skipped: str | None


@dataclass(frozen=True)
class Audit(Reported):
    kind: ClassVar = "audit"
    source: Table
    lexicon: LexiconUsed
    seed: int
    options: dict[str, Any]
    biases: dict[str, BiasAudit]
    controls: dict[str, Association]
    overall: Overall
    utility: Utility | None  # None unless there is an original to compare with.
    missing: list[str]
    loose: list[LooseMatch]


@dataclass(frozen=True)
class MultilingualAudit(Reported):
    """Several languages in one space. All but `languages` is keyed by the kind of bias."""

    kind: ClassVar = "multilingual-audit"
    languages: dict[str, Audit]
    aligned: bool
    inbias: dict[str, InBias | None]
    stability: dict[str, Stability | None]
    similarity: dict[str, dict[str, dict[str, float]]]  # S(l1, l2) is similarity[kind][l1][l2].


@dataclass(frozen=True)
class Comparison(Reported):
    """Audits of several tables. The first is the original."""

    kind: ClassVar = "comparison"
    results: list[Audit | MultilingualAudit]


@dataclass(frozen=True)
class Fit:
    """How a transform was made."""

    method: str
    summary: str
    source: str
    options: dict[str, Any]
    lexicons: list[LexiconUsed]
    words: list[str]
    missing: list[str]
    loose: list[LooseMatch]

    @staticmethod
    def from_dict(values: dict[str, Any]) -> "Fit":
        return replace(
            Fit(**values),
            lexicons=[LexiconUsed(**lexicon) for lexicon in values["lexicons"]],
            loose=[LooseMatch(**match) for match in values["loose"]],
        )


@dataclass(frozen=True)
class Written:
    path: str
    format: str
    words: int
    dim: int


@dataclass(frozen=True)
class Conversion(Result):
    """A table written again, after the transforms in `fits` if there are any."""

    kind: ClassVar = "conversion"
    source: Table
    fits: list[Fit]
    outputs: list[Written]


@dataclass(frozen=True)
class Debiasing(Reported):
    kind: ClassVar = "debiasing"
    fits: list[Fit]
    outputs: list[Written]
    transform: str | None
    before: Audit | MultilingualAudit | None  # None with --no-audit.
    after: Audit | MultilingualAudit | None


@dataclass(frozen=True)
class MethodScore:
    """One method's row in a comparison. If `skipped` gives a reason, the figures are None."""

    method: str
    inbias: float | None = None
    effect_size: float | None = None  # The mean of the tests' absolute effect sizes.
    probe: float | None = None  # The best accuracy of any probe, with either labels.
    verdict: str | None = None
    neighbour_overlap: float | None = None
    similarity: dict[str, float] = field(default_factory=dict)
    seconds: float | None = None  # To fit, and to transform every row.
    unbeaten: bool = False
    skipped: str | None = None
    fits: list[Fit] = field(default_factory=list)
    audit: Audit | None = None


@dataclass(frozen=True)
class MethodComparison(Reported):
    kind: ClassVar = "method-comparison"
    source: Table
    bias: str
    original: MethodScore
    results: list[MethodScore]


@dataclass(frozen=True)
class Coverage:
    """How many of a dictionary's distinct pairs both tables have, and how many each one lacks."""

    name: str
    pairs: int
    used: int
    skipped: int
    missing_source: int
    missing_target: int


@dataclass(frozen=True)
class Translation:
    dictionary: Coverage
    words: int
    also_trained: int
    candidates: int
    nearest: dict[str, float]  # p_at_1, p_at_5 and p_at_10.
    csls: dict[str, float]


@dataclass(frozen=True)
class Alignment(Result):
    kind: ClassVar = "alignment"
    source: Table
    target: Table
    dictionary: Coverage | None
    identical: int
    pairs: int
    mean_cosine: float  # Of the fitted pairs, after the rotation.
    test: Translation | None
    outputs: list[Written]
    transform: str | None


@dataclass(frozen=True)
class Epoch:
    loss: float  # The mean over positions of the word's loss and its negatives'.
    words_per_second: float | None  # None for an epoch of an earlier, interrupted run.


@dataclass(frozen=True)
class Training(Result):
    kind: ClassVar = "training"
    corpus: str
    tokens: int
    options: dict[str, Any]
    resumed_after: int
    epochs: list[Epoch]
    outputs: list[Written]


@dataclass(frozen=True)
class Info(Result):
    kind: ClassVar = "info"
    name: str
    format: str
    words: int
    dim: int
    subwords: bool
    bits: int | None  # The bits that a value needs, in a quantized table.
    zero_rows: int
    lengths: dict[str, float]
    first_words: list[str]


@dataclass(frozen=True)
class Occupation:
    men: int
    women: int
    accuracy_on_men: float
    accuracy_on_women: float
    gap: float  # The mean over runs of the absolute difference.


@dataclass(frozen=True)
class ExBias:
    value: float
    interval: tuple[float, float]
    floor: float  # What it reads with genders shuffled within each occupation.
    accuracy_on_men: float
    accuracy_on_women: float
    improved: float | None  # f_i: the share of occupations whose gap is smaller than the baseline's.
    occupations: dict[str, Occupation]
    skipped: list[str]  # Occupations with only one gender.


@dataclass(frozen=True)
class TaskScore:
    """`covered` of `total` are a benchmark's items that were scored, or a task's tokens that had a vector."""

    source: Table
    score: float
    runs: list[float]
    deviation: float | None
    p_value: float | None
    verdict: str | None  # Against the baseline: "better", "worse", "no clear difference" or "too few runs".
    covered: int
    total: int
    missing_share: float
    sections: dict[str, float]
    exbias: ExBias | None
    missing: list[str]
    loose: list[LooseMatch]


@dataclass(frozen=True)
class Evaluation(Reported):
    """One task's score for each source. The first is the baseline."""

    kind: ClassVar = "evaluation"
    task: str
    metric: str
    train: str | None
    test: str | None  # None if a fifth of the training data was held out.
    options: dict[str, Any]
    results: list[TaskScore]


@dataclass(frozen=True)
class Bios(Result):
    """A file that `unslant bios` wrote. Each step has its own keys in `counts`."""

    kind: ClassVar = "bios"
    step: str  # extract, scrub, translate or dictionary
    path: str
    unit: str  # What a line of the file is: a bio or a pair.
    written: int
    counts: dict[str, int]
    occupations: dict[str, dict[str, int]]  # The bios of each gender. Only extract counts them.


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


@dataclass(frozen=True)
class Entry:
    value: float | None  # The mean over seeds.
    status: str
    p_value: float | None = None
    mark: str = ""  # † if it is significantly better than the baseline, and * if worse.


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
