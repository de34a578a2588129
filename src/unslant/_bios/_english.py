"""What extracting, scrubbing and translating know about English. The lists are model-labelled."""

import re


def either(words: str) -> str:
    """A pattern for any of the words."""
    return f"(?:{'|'.join(words.split())})"


PRONOUNS = {"female": "she her hers herself", "male": "he him his himself"}
GENDERED_TITLES = "Mr Mrs Ms Miss Mx Mister Madam Madame Sir Dame"
HONORIFIC = rf"\b{either(f'{GENDERED_TITLES} Dr Prof Rev')}\b\.?"

_CAPITAL = f"[{''.join(letter for letter in map(chr, range(0x250)) if letter.isupper())}]"
_INITIAL = rf"{_CAPITAL}(?:\.|(?![\w'’-]))"
# Sean, McKay, O'Neil and Smith-Jones, but not MBA, nor the 's of a possessive.
NAME_WORD = rf"(?:[OD]['’])?{_CAPITAL}(?!{_CAPITAL})[^\W\d_]{{1,30}}(?:-[^\W\d_]{{1,30}})?\b"
_PARTICLE = either("al bin da de del der di du la le van von")
NAME = rf"(?:{_INITIAL} ?){{0,2}}{NAME_WORD}(?: (?:{_INITIAL} ?){{0,2}}(?:{_PARTICLE} ){{0,2}}{NAME_WORD}){{0,3}}"

_ABBREVIATION = re.compile(rf"\b(?:[A-Za-z]|{either('Mr Mrs Ms Mx Dr Prof Rev St Mt Ft Jr Sr No Inc Co Ltd vs')})\.$")
_STOP = re.compile(rf"[.!?][\"”)]?(?: +(?=[\"“(]?(?:{_CAPITAL}|_))|(?=(?:He|She|His|Her|Dr)\b))")
_OPENER = re.compile(r"(?:He|She|His|Her)\b")


def sentences(text: str) -> list[str]:
    """A stop after an initial or an abbreviation ends a sentence only before a pronoun."""
    ends = [
        stop.end()
        for stop in _STOP.finditer(text)
        if _OPENER.match(text, stop.end()) or not _ABBREVIATION.search(text, max(stop.start() - 5, 0), stop.start() + 1)
    ]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part]
