"""Noticing vectors that are plainly not English. Most tables have some English words, so an audit would not fail."""

import unicodedata
from collections import Counter

from .._base import InputError
from .._core import CONCEPTNET_PREFIX, Embedding, unmarked

SCRIPTS = {"DEVANAGARI": "hi", "BENGALI": "bn", "TELUGU": "te"}

# Most tables start with their most frequent words.
COMMONEST_WORDS = {
    "en": "the of and to is that",
    "de": "der und die das nicht ist",
    "es": "que el los las por una",
    "fr": "le les et des est une",
    "id": "yang dan dengan untuk dari ini",
    "it": "di che il della per non",
    "nl": "van het een en voor niet",
    "pl": "się nie na jest że do",
    "pt": "que do da em não uma",
    "sv": "och att som på är för",
    "tr": "ve bir bu için ile olarak",
}


def require_english(embedding: Embedding) -> None:
    if CONCEPTNET_PREFIX.match(embedding.words[0]):  # There, English words are found by their prefix.
        return
    step = min(len(embedding), 50_000) // 2_000 + 1
    sample = map(unmarked, embedding.words[:50_000:step])
    initials = (word[0] for word in sample if word[1:] and word[0].isalpha())
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in initials)
    if 2 * scripts["LATIN"] < scripts.total():
        script = next(script for script, _ in scripts.most_common() if script != "LATIN")
        likely = f"--lang {SCRIPTS[script]}" if script in SCRIPTS else "--lexicon FILE in their language"
        evidence = f"most of its words are not in Latin letters, and many are {script.title()}"
        raise _not_english(embedding, evidence, likely)

    first = {word.lower() for word in embedding.words[:100]}
    hits = {code: len(first.intersection(words.split())) for code, words in COMMONEST_WORDS.items()}
    code = max(hits, key=hits.__getitem__)
    if hits[code] >= 5 and hits["en"] <= 2:
        likely = f'--lexicon FILE with language = "{code}"'
        raise _not_english(embedding, f"its first words are those of {code}", likely)


def _not_english(embedding: Embedding, evidence: str, likely: str) -> InputError:
    return InputError(
        f"{embedding.name} does not look English: {evidence}. Pass {likely}, or --lang en to go on in English. "
        "In Python, pass lexicon=."
    )
