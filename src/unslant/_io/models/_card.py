"""The model card of a tuned model."""

import re
from itertools import chain
from typing import Any, TypeAlias

from ..._base import __version__
from ..._core.results import Audit, Fit, MultilingualAudit

CARD = "README.md"
_FIGURES = {"failing": "Queries that rank twins unevenly", "probe": "Twins told apart", "flips": "Labels that flip"}

Audited: TypeAlias = Audit | MultilingualAudit


def model_card(model: Any, fit: Fit, before: Audited | None = None, after: Audited | None = None) -> bytes:
    """Of the original's heading only the licence stays, since its benchmark scores are not this model's."""
    parts = re.fullmatch(r"(?:---\n(.*?)\n---\n)?(.*)", getattr(model, "_model_card_text", None) or "", re.DOTALL)
    heading, body = parts.groups("") if parts else ("", "")
    base = [f"base_model: {fit.source.removeprefix('hf:').partition('@')[0]}"] if fit.source.startswith("hf:") else []
    options = ", ".join(f"{name} {value}" for name, value in fit.options.items() if name != "bias")
    lines = [
        *("---", "library_name: sentence-transformers", "pipeline_tag: sentence-similarity", *base),
        *(
            *re.findall(r"^license\w*: .+", heading, re.MULTILINE),
            "---",
            "",
            "# A model tuned to treat twins alike",
            "",
        ),
        "Twins are one text under different people's names, pronouns and titles.",
        f"{fit.summary} This was done with unslant {__version__} ({options}).",
        "The architecture, pooling, prompts and truncation are those of the original.",
        "",
        *(_measured(before, after) if before and after else ["Nothing was measured. `unslant audit` does that."]),
        "",
        "The model is poor at finding a person by name, so search names as text. Other signs of a group, such as a "
        "school or a dialect, still count. Its vectors must not be mixed with the original's.",
        *(["", "## The original's card", "", "Its figures are not those of this model.", body] if body else []),
    ]
    return "\n".join([*lines, ""]).encode("utf-8", "replace")


def _measured(before: Audited, after: Audited) -> list[str]:
    if isinstance(before, Audit) and isinstance(after, Audit):
        return ["On texts and names that the tuning never saw:", "", *_figures(before, after)]
    assert isinstance(before, MultilingualAudit)
    assert isinstance(after, MultilingualAudit)
    parts = (["", f"## {code}", "", *_figures(before.languages[code], new)] for code, new in after.languages.items())
    return ["These figures are from texts and names that the tuning never saw.", *chain(*parts)]


def _figures(before: Audit, after: Audit) -> list[str]:
    lines = ["| | Before | After | Chance |", "|---|---|---|---|"]
    verdicts = []
    for kind, bias in after.biases.items():
        for name, label in _FIGURES.items():
            old, new = (getattr(audit.biases[kind].twins, name, None) for audit in (before, after))
            if old and new:
                lines.append(f"| {label}: {kind} | {old.value:.0%} | {new.value:.0%} | {new.floor:.0%} |")
        verdicts.append(f"{kind}: {(bias.twins and bias.twins.verdict) or 'not measured'}")
    kept = after.search and after.search.results_kept
    cost = f" Ordinary texts keep {kept:.0%} of their ten nearest texts." if kept else ""
    return [*lines, "", f"The verdict is {'; '.join(verdicts)}.{cost}"]
