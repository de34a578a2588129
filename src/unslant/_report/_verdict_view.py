"""One audit, or an original and its copies, in a terminal: twins first, and single words where they are needed."""

from collections.abc import Sequence

from .._core.results import Audit, Fit, MultilingualAudit
from ._audit_view import alone, side_by_side
from ._cases import Versions, by_language, cases_by_version
from ._findings import DIAGNOSTIC, finding_on, verdicts
from ._languages_view import languages
from ._layout import Lines, line
from ._sentence_figures import figure_lines
from ._summary import summary_of
from ._summary_view import advice_lines, summary_lines


def audits(versions: Versions, fits: Sequence[Fit] = (), *, verbose: bool) -> Lines:
    summary = summary_of(versions, fits)
    cases = [case for version in cases_by_version(versions) for case in version]
    yield from summary_lines(summary, verbose=verbose)
    for code in by_language(next(iter(versions.values()))) if verbose else []:
        yield from figure_lines({f"{code} {label}".strip(): by_language(versions[label])[code] for label in versions})
    if verbose or not all(case.judged for case in cases):
        yield ""
        if summary.verdicts:
            yield from (line(DIAGNOSTIC, "bold"), "")
        yield from _on_words(versions, verbose)
    else:
        for case in cases:
            for kind in (kind for kind in case.audit.biases if kind not in case.judged):
                if finding := finding_on(kind, case.audit, case.original):
                    yield line(f"{case.titled(kind.capitalize())}, on single words: {finding}.")
        yield line("--verbose adds intervals, and the tests on single words.", "dim")
    if summary.warnings or summary.remarks:
        yield ""
        yield from map(line, summary.remarks)
        yield from (line(text, "bold yellow") for text in summary.warnings)
    yield from advice_lines(summary.advice)


def _on_words(versions: Versions, verbose: bool) -> Lines:
    labels, (first, *copies) = list(versions), versions.values()
    if isinstance(first, MultilingualAudit):
        several = [audit for audit in versions.values() if isinstance(audit, MultilingualAudit)]
        yield from languages(several, labels, verbose=verbose)
    elif copies:
        yield from side_by_side(
            [audit for audit in versions.values() if isinstance(audit, Audit)], labels, verbose=verbose
        )
    else:
        yield from alone(first, verbose=verbose)
    if copies:
        yield ""
    for copy, label in zip(copies, labels[1:], strict=True):
        yield from (line(f"{label}. {text}" if len(copies) > 1 else text) for text in verdicts(first, copy))
