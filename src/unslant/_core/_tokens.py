"""Finding words in a model's token table. Only its tokenizer knows which token is a word, and which a fragment."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from ._vocabulary import RULES, WORD_STARTS, MatchKind, Vocabulary, unmarked, without_joiners


@dataclass(frozen=True)
class Pieces:
    """A word that is not one token is the mean of the tokens that the model's tokenizer cuts it into."""

    tokenizer: Any

    def of(self, word: str, before: str = " ") -> list[str]:
        """There are none if the tokenizer cannot spell the whole word. `before` is empty at the start of a text."""
        text = _encodable(before + word)
        try:
            cut = self.tokenizer.encode(text, add_special_tokens=False)
        except Exception:  # A tokenizer with no unknown token raises this for a word that it lacks.
            return []
        pieces = list(map(self.tokenizer.id_to_token, cut.ids))
        # A Unigram model does not name its unknown token, but gives the text that it stands for in its place.
        if getattr(self.tokenizer.model, "unk_token", None) in pieces or pieces != cut.tokens:
            return []
        covered = {at for start, end in cut.offsets for at in range(start, end)}  # BPE may drop what it lacks.
        if not all(at in covered for at, character in enumerate(text) if character.isalnum()):
            return []
        return [piece for piece, used in zip(pieces, cut.attention_mask, strict=True) if used and piece not in _SPACES]

    def token(self, word: str, before: str = " ") -> str | None:
        """The token that is the whole word, if there is one."""
        return pieces[0] if len(pieces := self.of(word, before)) == 1 else None

    def as_read(self, word: str) -> str:
        """What the tokenizer makes of a word before it cuts it, such as its lower case."""
        normalizer = self.tokenizer.normalizer
        return str(normalizer.normalize_str(_encodable(word)).strip("".join(_SPACES))) if normalizer else word


_SPACES = (" ", *WORD_STARTS)


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


class Tokens(Vocabulary):
    """The same words, searched by asking the tokenizer."""

    def __init__(self, plain: Vocabulary, pieces: Pieces) -> None:
        self.words, self.rows, self.plain, self.pieces = plain.words, plain.rows, plain, pieces

    def search(self, word: str, lang: str | None) -> tuple[int, MatchKind] | None:
        token = self.pieces.token(word)
        # A token that is named with its mark, or that the tokenizer cannot spell, is meant as it stands.
        if word in self.rows and (token == word or unmarked(word) != word or not self.pieces.of(word)):
            return self.rows[word], "exact"
        if token in self.rows and self.pieces.as_read(word) == word:
            return self.rows[token], "marked"
        found = sorted(
            (self.rows[token], self.pieces.as_read(spelling))
            for spelling in _variants(word)
            if (token := self.pieces.token(spelling)) in self.rows
        )
        return next(((row, kind) for kind, rule in RULES for row, read in found if rule(read) == rule(word)), None)

    def spellings(self, word: str, lang: str | None) -> list[int]:
        """At the start of a text, a word may have another token."""
        spelt = _variants(word) if word == word.lower() else {word}
        tokens = {self.pieces.token(spelling, before) for spelling in spelt for before in (" ", "")}
        found = self.search(word, lang)
        return sorted({self.rows[token] for token in tokens if token in self.rows}.union(found[:1] if found else ()))


def _variants(word: str) -> set[str]:
    """The spellings that the loose rules forgive. A tokenizer can only be asked for each in turn."""
    forms = {word, without_joiners(word), *(unicodedata.normalize(form, word) for form in ("NFC", "NFD"))}
    forms |= {form.replace(old, new) for form in forms for old in " _-" if old in form for new in " _-"}
    return {case(form) for form in forms for case in (str, str.lower, str.title, str.upper)}


def searched_by(subwords: object, vocabulary: Vocabulary) -> Vocabulary:
    """The vocabulary for a table with these subwords."""
    if isinstance(vocabulary, Tokens):
        return vocabulary if vocabulary.pieces is subwords else searched_by(subwords, vocabulary.plain)
    return Tokens(vocabulary, subwords) if isinstance(subwords, Pieces) else vocabulary
