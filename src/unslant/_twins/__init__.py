"""Twins: one text under each group's name, pronouns and title. docs/twins.md explains them."""

from ._finding import templates_of
from ._lessons import Lesson, name_lessons, set_lessons
from ._material import Material, built_in, has_material, names_in
from ._name_finder import NameFinder
from ._own import Own
from ._sets import NoTwinsError, TwinSets, genders, twin_sets, uses_built_in_names
from ._template import PRONOUNS, Person, Template

__all__ = [
    "PRONOUNS", "Lesson", "Material", "NameFinder", "NoTwinsError", "Own", "Person", "Template", "TwinSets", "built_in",
    "genders", "has_material", "name_lessons", "names_in", "set_lessons", "templates_of", "twin_sets",
    "uses_built_in_names",
]  # fmt: skip
