"""The audit of one embedding in one language."""

from collections.abc import Iterable

from .._embedding import Embedding
from .._lexicon import Bias, LexiconLike, as_lexicon, merged
from .._results import Association, Audit, BiasAudit, InBias
from .._tasks import utility
from ..metrics._significance import generator
from ._association import association
from ._inbias import inbias
from ._overall import overall


def audit(
    embedding: Embedding,
    *,
    lexicon: LexiconLike = "en",
    bias: str | Iterable[str] | None = None,
    original: Embedding | None = None,
    weighted: bool = False,
    seed: int = 0,
) -> Audit:
    """Measure every kind of bias in the lexicon, or those named in `bias`.

    `lexicon` is a language code, a path or a Lexicon. With the `original` that the embedding was made from, the result
    also says how much of its geometry is left. `weighted` weights the overall figures by the length of the word lists.
    """
    lists = as_lexicon(lexicon)
    kinds = lists._chosen(bias)
    rng = generator(seed)

    def measured(kind: Bias) -> BiasAudit:
        tests = {
            name: association(embedding, test, lists.language, kind.fit, seed) for name, test in kind.tests.items()
        }
        return BiasAudit(list(kind.groups), inbias(embedding, kind, lists.language, seed), tests)

    biases = {kind.name: measured(kind) for kind in kinds}
    controls = {name: association(embedding, test, lists.language, (), seed) for name, test in lists.controls.items()}
    accounts: list[Association | InBias] = [
        *(part for result in biases.values() for part in (*result.tests.values(), result.inbias) if part),
        *controls.values(),
    ]
    missing, loose = merged(accounts)
    return Audit(
        source=embedding._table,
        lexicon=lists._used,
        seed=seed,
        options={"bias": list(biases), "weighted": weighted},
        biases=biases,
        controls=controls,
        overall=overall(embedding, kinds, lists.language, weighted=weighted),
        utility=None if original is None else utility(original, embedding, rng),
        missing=missing,
        loose=loose,
    )
