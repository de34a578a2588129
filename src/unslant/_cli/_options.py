"""Options that several commands share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from .._embedding import Embedding

SOURCE = "A file, an archive, a URL, a model's folder or hf:owner/name. Content picks the format."
SEVERAL = "Write en=en.vec hi=hi.vec for several languages in one space."

Source = Annotated[str, Parameter(help=SOURCE)]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler to spread the work over, such as tcp://host:8786.")
]
Out = Annotated[
    str,
    Parameter(name=["--output", "-o"], help="The file to write: .vec, .txt, .bin or .safetensors, with .gz or not."),
]


@Parameter(name="*", group=Group("Reading", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Reading:
    limit: Annotated[int | None, Parameter(help="Read only the first LIMIT words.")] = None
    member: Annotated[str | None, Parameter(help="The table to read from an archive that holds several.")] = None
    allow_short: Annotated[bool, Parameter(help="Accept a file with fewer rows than its header counts.")] = False

    def read(self, source: str) -> tuple["Embedding", str]:
        from .._formats import read

        return read(source, limit=self.limit, member=self.member, allow_short=self.allow_short, on_disk=True)

    def load(self, source: str) -> "Embedding":
        return self.read(source)[0]


@Parameter(name="*", group=Group("Writing", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Writing:
    format: Annotated[
        str | None, Parameter(help="word2vec, glove, word2vec-binary, fasttext or safetensors. Default: by the name.")
    ] = None
    digits: Annotated[
        int | None, Parameter(help="Significant digits in text. Default: enough to restore every float32.")
    ] = None


@Parameter(name="*", group=Group("Measuring", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Measuring:
    lang: Annotated[
        str | None, Parameter(help="en (the default), hi, bn or te; or en,hi for one table that holds both.")
    ] = None
    lexicon: Annotated[
        list[str] | None, Parameter(help="Your own word lists, as a TOML file. One for each language.")
    ] = None
    bias: Annotated[list[str] | None, Parameter(help="Kinds of bias, such as gender,religion, or all.")] = None
    weighted: Annotated[bool, Parameter(help="Weight the overall figures by the length of the word lists.")] = False
    seed: Annotated[int, Parameter(help="The seed of everything random. Default: 0.")] = 0
    fail_above: Annotated[
        list[str] | None,
        Parameter(
            help="Exit with 3 if a figure is above X: effect_size=1, gender.inbias=0.02, drift=0.05. Repeatable."
        ),
    ] = None

    @property
    def codes(self) -> list[str]:
        return (self.lang or "").lower().replace(",", " ").split()


@Parameter(name="*", group=Group("Output", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class Showing:
    json: Annotated[bool, Parameter(help="Print the whole result as JSON.")] = False
    verbose: Annotated[bool, Parameter(alias="-v", help="Show every figure, and every missing word.")] = False


READING, WRITING, MEASURING, SHOWING = Reading(), Writing(), Measuring(), Showing()
