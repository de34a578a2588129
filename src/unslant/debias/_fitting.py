"""What the methods that use word lists share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._arrays import Floats
from .._errors import InputError, counted, some
from .._lexicon import Bias, Found, Kinds, Language, Lexicon, find_tuples, kinds_of_bias, merged
from .._results import Fit
from .._subspace import differences


@dataclass(frozen=True)
class Pairs:
    """The fit tuples of one kind of bias that one language's table has."""

    language: Language
    kind: Bias
    found: Found

    @property
    def offsets(self) -> Floats:
        return differences(self.found.rows)


def fitted_kinds(lexicons: Sequence[Lexicon], bias: Kinds) -> list[str]:
    """The kinds of bias that a method is to remove: by default gender, or else every kind that has fit pairs."""
    every = kinds_of_bias(lexicons, None)
    chosen = kinds_of_bias(lexicons, "gender" if bias is None and "gender" in every else bias)
    fitted = [name for name in chosen if any(name in one.biases and one.biases[name].fit for one in lexicons)]
    if not fitted or (fitted != chosen and chosen != every):
        raise InputError(
            f"The lexicon {', '.join(one.name for one in lexicons)} has no fit pairs for "
            f"{', '.join(name for name in chosen if name not in fitted)}. Add them, or use --method gaussian."
        )
    return fitted


def pairs_of(languages: Sequence[Language], name: str) -> list[Pairs]:
    """One entry for each language whose lexicon can fit this kind of bias."""
    pairs = []
    for language in languages:
        if (kind := language.lexicon.biases.get(name)) and kind.fit:
            pairs.append(Pairs(language, kind, find_tuples(language.embedding, kind.fit, language.code)))
            if not pairs[-1].found:
                raise InputError(
                    f"{language.embedding.name} has none of the {name} pairs in the lexicon {language.lexicon.name}. "
                    f"It lacks {some(pairs[-1].found.missing)}. Check --lang or the lexicon."
                )
    return pairs


def described(pairs: Sequence[Pairs]) -> str:
    noun = "word pair" if all(len(own.kind.groups) == 2 for own in pairs) else "word tuple"
    return counted(sum(len(own.found) for own in pairs), noun)


def record(method: str, summary: str, options: dict[str, Any], pairs: Sequence[Pairs]) -> Fit:
    missing, loose = merged([own.found for own in pairs])
    return Fit(
        method=method,
        summary=summary,
        source=", ".join(dict.fromkeys(own.language.embedding.name for own in pairs)),
        options=options,
        lexicons=list(dict.fromkeys(own.language.lexicon._used for own in pairs)),
        words=list(dict.fromkeys(word for own in pairs for word in own.found.words)),
        missing=missing,
        loose=loose,
    )
