"""What the methods that learn from twins are taught."""

from typing import NamedTuple

from .._base import InputError
from .._io import TextSource
from .._lexicon import Bias, Kinds, Lexicon, Lexicons, lexicons
from .._twins import Material, Own, has_material
from ._fitting import grouped_kinds


class Course(NamedTuple):
    """One language's part."""

    lexicon: Lexicon
    kinds: list[Bias]  # With none, its ordinary texts are still kept in place.
    material: Material
    swaps_words: bool


def courses_of(lexicon: Lexicons, bias: Kinds, texts: TextSource | None, swap: str, most_texts: int) -> list[Course]:
    """A kind needs only groups, and no pairs. The user's texts are taken to be in the first language."""
    among, own = lexicons(lexicon, []), Own.read(texts, swap=swap)
    names, courses = grouped_kinds(among, bias), []
    for word_lists, given in zip(among, [own, *[Own()] * (len(among) - 1)], strict=True):
        if not (has_material(word_lists.language) or given.texts):
            raise InputError(f"There are no built-in texts in {word_lists.language}. Name it first, and give --texts.")
        kinds = [kind for name in names if (kind := word_lists.biases.get(name)) and kind.groups]
        courses.append(Course(word_lists, kinds, given.to_fit(word_lists.language, most_texts), own.swaps_words))
    return courses


def kinds_taught(courses: list[Course]) -> list[str]:
    return list(dict.fromkeys(kind.name for course in courses for kind in course.kinds))


def texts_taught(courses: list[Course]) -> str:
    count = sum(len(course.material.templates) for course in courses if course.kinds)
    codes = [course.lexicon.language for course in courses]
    return f"{count:,} texts" + (f" in {', '.join(codes)}" if codes != ["en"] else "")
