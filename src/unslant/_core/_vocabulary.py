"""The words of a table, and the one rule for finding a word that is spelt a little differently."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Indices

MatchKind: TypeAlias = Literal["exact", "marked", "unicode", "joiners", "case", "phrase", "subwords"]

CONCEPTNET_PREFIX = re.compile(r"/c/([a-z]{2,3})/")
WORD_STARTS = ("▁", "Ġ")  # How SentencePiece and byte-level BPE mark a piece that begins a word.
WORD_END = "</w>"  # How CLIP and GPT-1 mark one that ends a word.
_NO_JOINERS = str.maketrans("", "", "\u200c\u200d")
# Universal Dependencies' parts of speech, as in NLPL's nurse_NOUN and sense2vec's nurse|NOUN.
_TAG = re.compile(r"(?<=.)[_|](?:ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X)\Z")


def encoded(word: str) -> bytes:
    """The bytes that the word had in its file, even where they are not UTF-8."""
    return word.encode("utf-8", "surrogateescape")


def decoded(word: bytes) -> str:
    return word.decode("utf-8", "surrogateescape")


def unmarked(token: str) -> str:
    """WordPiece marks a piece that goes on with a word."""
    return token.lstrip("".join(WORD_STARTS)).removeprefix("##").removesuffix(WORD_END)


def _byte_level(word: str) -> str:
    """A letter for each of its bytes, as byte-level BPE spells it."""
    from tokenizers.pre_tokenizers import ByteLevel

    return str(ByteLevel(add_prefix_space=False, use_regex=False).pre_tokenize_str(word)[0][0])


def canonical(word: str) -> str:
    """With each accent joined to its letter. Text from a Mac or a PDF may have them apart."""
    return word if word.isascii() else unicodedata.normalize("NFC", word)


def without_joiners(word: str) -> str:
    return word if word.isascii() else canonical(word.translate(_NO_JOINERS))


def caseless(word: str) -> str:
    return word.lower() if word.isascii() else canonical(without_joiners(word).casefold())


def loosest(word: str) -> str:
    return caseless(word).replace("_", " ").replace("-", " ").replace("\xa0", " ")


# Each rule forgives all that the one before it does. None strips accents, which would take vowel signs with them.
RULES: list[tuple[MatchKind, Callable[[str], str]]] = [
    ("unicode", canonical),
    ("joiners", without_joiners),
    ("case", caseless),
    ("phrase", loosest),
]


class Vocabulary:
    """Distinct words in the order of their rows. An embedding shares it with its transformed copies."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.rows: dict[str, int] = {}

    def extend(self, words: list[str]) -> list[int]:
        """Add the words that are new, and give the positions of the others."""
        start = len(self.words)
        rows = list(map(self.rows.setdefault, words, count(start)))  # A word that is known keeps its row.
        if len(self.rows) == start + len(words):
            self.words += words
            return []
        self.words += [word for at, word in enumerate(words) if rows[at] == start + at]
        self.rows.update(zip(self.words[start:], count(start)))
        return [at for at, row in enumerate(rows) if row != start + at]

    def search(self, word: str, lang: str | None) -> tuple[int, MatchKind] | None:
        """The row of the strictest match, and the earliest row among equals."""
        forms = self._forms(word, lang)
        for spelling in forms:
            if spelling in self.rows:
                return self.rows[spelling], "exact" if spelling == word else "marked"
        for spelling in forms:
            if candidates := self._alike(spelling):
                for kind, rule in RULES:
                    for row in candidates:
                        if rule(self.words[row]) == rule(spelling):
                            return row, kind
        if self._untagged and (found := self._untagged.words.search(word, None)):
            return self._untagged.rows[found[0]][0], "marked" if found[1] == "exact" else found[1]
        return None

    def spellings(self, word: str, lang: str | None) -> list[int]:
        """The row that `search` finds; and for a word in lower case, those of its other cases, as He is of he."""
        if self._untagged and (bare := self._untagged.words.spellings(word, None)):
            return [row for at in bare for row in self._untagged.rows[at]]
        if word != word.lower():  # Ms is not ms.
            return [found[0]] if (found := self.search(word, lang)) else []
        forms = self._forms(word, lang)
        return [row for form in forms for row in self._alike(form) if loosest(self.words[row]) == loosest(form)]

    def rows_in(self, lang: str) -> Iterable[int]:
        """The rows of one language, if the words say theirs, and otherwise all."""
        if not self.prefix_hint():
            return range(len(self.words))
        return (row for row, word in enumerate(self.words) if word.startswith(f"/c/{lang}/"))

    def _forms(self, word: str, lang: str | None) -> list[str]:
        """In tokens that were saved without their tokenizer, "▁he" is the word and "he" the end of "ache"."""
        spelt = [word, _byte_level(word)] if self._marks and not word.isascii() and is_unicode(word) else [word]
        forms = [form + mark if mark == WORD_END else mark + form for mark in self._marks for form in spelt]
        is_fragment = WORD_END in self._marks and not word.endswith(WORD_END)
        return forms + [f"/c/{lang}/{word}"] * bool(lang) + [word] * (not is_fragment)

    def prefix_hint(self) -> str | None:
        if prefix := CONCEPTNET_PREFIX.match(self.words[0]):
            return f"Its words have a language prefix, such as {prefix[0]}: use find(word, lang={prefix[1]!r})."
        return None

    @cached_property
    def _marks(self) -> list[str]:
        """Those that a good share of the words have. Maltese has a few words that begin with Ġ."""
        sample = self.words[:: len(self.words) // 1000 + 1]
        counts = {mark: sum(word.startswith(mark) for word in sample) for mark in WORD_STARTS}
        counts[WORD_END] = sum(word.endswith(WORD_END) for word in sample)
        return [mark for mark, number in counts.items() if 10 * number > len(sample)]

    @cached_property
    def _untagged(self) -> "_Untagged | None":
        """None unless most words end in a part of speech."""
        sample = self.words[:: len(self.words) // 1000 + 1]
        if 2 * sum(_TAG.search(word) is not None for word in sample) <= len(sample):
            return None
        rows: dict[str, list[int]] = {}
        for row, word in enumerate(self.words):
            rows.setdefault(_TAG.sub("", word).replace("::", "_"), []).append(row)  # NLPL has New::York_PROPN.
        (words := Vocabulary()).extend(list(rows))
        vars(words)["_untagged"] = None  # A word has one tag, whatever the rest of it ends in.
        return _Untagged(words, list(rows.values()))

    def _alike(self, word: str) -> list[int]:
        hashes, rows = self._loose_index
        wanted = hash(loosest(word))
        return sorted(rows[np.searchsorted(hashes, wanted) : np.searchsorted(hashes, wanted, side="right")].tolist())

    @cached_property
    def _loose_index(self) -> tuple[Indices, Indices]:
        """Sorted hashes of the loosest spellings, and their rows: a tenth of the memory of a second dictionary."""
        hashes = np.fromiter(map(hash, map(loosest, self.words)), np.int64, len(self.words))
        rows = np.argsort(hashes)
        return hashes[rows], rows


class _Untagged(NamedTuple):
    words: Vocabulary
    rows: list[list[int]]  # Those of each word, one for each of its tags.


def is_unicode(word: str) -> bool:
    return word.isascii() or word.encode("utf-8", "ignore").decode() == word


def words_of(text: str) -> list[str]:
    return _word().findall(text.replace("’", "'"))


def whole_words(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of them, in any case, but not inside a longer word."""
    return re.compile(rf"(?<!{_letter()})(?:{'|'.join(map(re.escape, words))})(?!{_letter()})", re.IGNORECASE)


@cache
def _word() -> re.Pattern[str]:
    part = rf"\w{_letter()}*"
    return re.compile(rf"{part}(?:'{part})*")


@cache
def _letter() -> str:
    r"""Python's \w leaves out vowel signs and joiners, and would cut every Indic word apart."""
    marks = "".join(letter for letter in map(chr, range(0x10000)) if unicodedata.category(letter).startswith("M"))
    return rf"[\w{marks}\u200c\u200d]"
