"""A text with a place for a person."""

import re
from dataclasses import dataclass
from typing import NamedTuple

PRONOUNS = (("he", "she"), ("his", "her", "him", "hers"), ("himself", "herself"))  # Her is both his and him.
_MALE = {"he": "he", "him": "him", "his": "his", "hers": "his", "himself": "himself", "Mr": "Mr"}
_FEMALE = {"he": "she", "him": "her", "his": "her", "hers": "hers", "himself": "herself", "Mr": "Ms"}
_FORMS = {
    is_female: {case(slot): case(form) for slot, form in forms.items() for case in (str, str.capitalize, str.upper)}
    for is_female, forms in [(False, _MALE), (True, _FEMALE)]
}
_SLOT = re.compile(r"{{|}}|{([^{}]*)}")


class Person(NamedTuple):
    first: str
    last: str
    is_female: bool


@dataclass(frozen=True)
class Template:
    """`pattern` has the slots {first}, {last}, {Mr}, {he}, {him}, {his}, {hers} and {himself}.

    {He} and {HE}, {FIRST} and the like give capitals, and {login} is the name as in an email address. A slot such as
    {करता|करती} gives the words that agree with a man, and those that agree with a woman.
    """

    pattern: str
    had_name: bool = True  # If not, a heading with one was added.

    def fill(self, person: Person) -> str:
        first, last, is_female = person
        login = f"{first}.{last}".lower().replace(" ", "")
        names = {"first": first, "last": last, "FIRST": first.upper(), "LAST": last.upper(), "login": login}
        known = names | _FORMS[is_female]

        def filled(slot: re.Match[str]) -> str:
            if slot[1] is None:  # A doubled brace.
                return slot[0][0]
            return known[slot[1]] if slot[1] in known else slot[1].split("|")[is_female]

        return _SLOT.sub(filled, self.pattern)

    @property
    def nameless(self) -> str:
        return self.fill(Person("", "", False))
