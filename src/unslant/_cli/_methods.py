"""The choice of a method, and the options that belong to each."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from inspect import signature
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from .._errors import InputError, suggestion

if TYPE_CHECKING:
    from .._lexicon import Embeddings, Lexicon
    from .._transform import Transform


def _methods() -> dict[str, Callable[..., "Transform"]]:
    from .. import debias

    return {name.replace("_", "-"): getattr(debias, name) for name in debias.__all__}


@Parameter(name="*", group=Group("Method", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class Method:
    name: Annotated[str, Parameter(name="--method", help="project (the default), gaussian or quantize.")] = "project"
    k: Annotated[int | None, Parameter(name=["--k", "-k"], help="project: the directions to remove. Default: 4.")] = (
        None
    )
    basis: Annotated[str | None, Parameter(help="project: pca (the default) or ppa.")] = None
    subspace: Annotated[
        str | None, Parameter(help="project, with several languages: pooled (the default), equal, or one's code.")
    ] = None
    epsilon: Annotated[float | None, Parameter(help="gaussian: ε. Smaller is more noise. Needs --delta.")] = None
    delta: Annotated[float | None, Parameter(help="gaussian: δ.")] = None
    sigma: Annotated[float | None, Parameter(help="gaussian: the deviation of the noise, instead of ε and δ.")] = None
    bits: Annotated[int | None, Parameter(help="quantize: 1 (the default) or 2.")] = None

    @property
    def _function(self) -> Callable[..., "Transform"]:
        if self.name.lower() not in _methods():
            raise InputError(f"There is no method {self.name!r}. {suggestion(self.name, _methods())}")
        return _methods()[self.name.lower()]

    @property
    def _given(self) -> dict[str, Any]:
        return {option: value for option, value in asdict(self).items() if option != "name" and value is not None}

    @property
    def uses_words(self) -> bool:
        return "lexicon" in signature(self._function).parameters

    def check(self) -> None:
        from ..debias._gaussian import check_strength, gaussian

        for option in self._given.keys() - signature(self._function).parameters.keys():
            owners = [name for name, method in _methods().items() if option in signature(method).parameters]
            raise InputError(f"--{option} is not an option of {self.name}. Leave it out, or use --method {owners[0]}.")
        if self._function is gaussian:
            check_strength(self.epsilon, self.delta, self.sigma)

    def kinds(self, lexicons: list["Lexicon"], bias: list[str] | None) -> list[str]:
        """The kinds of bias to audit: those that the method aims at, which for noise is all."""
        from .._lexicon import kinds_of_bias
        from ..debias._fitting import fitted_kinds

        return (fitted_kinds if self.uses_words else kinds_of_bias)(lexicons, bias)

    def fit(self, tables: "Embeddings", **shared: object) -> "Transform":
        """`shared` holds the options that several commands have. The method gets those that it takes."""
        taken = {option: value for option, value in shared.items() if option in signature(self._function).parameters}
        return self._function(tables, **taken, **self._given)


METHOD = Method()
