"""A sentence-transformers model as an encoder of words and phrases, and with a transform as its last layer."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import safetensors.numpy

from ._arrays import spans
from ._embedding import Embedding
from ._errors import InputError, explained, require_at_least, warn
from ._extras import require_extra
from ._formats import located
from ._formats._download import hub_files
from ._formats._model_files import OTHER_WEIGHTS, copies
from ._lexicon import Lexicons, lexicons
from ._output import File, PathLike
from ._pretrained import quieten
from ._progress import progress
from ._textfile import read_json
from ._transform import Transform
from ._vocabulary import WORD_STARTS

MODULES = "modules.json"
COMMON_WORDS = 5_000


def encode(
    model: PathLike, *, lexicon: Lexicons = None, words: Iterable[str] | None = None, limit: int | None = None
) -> Embedding:
    """What a sentence-transformers model, a folder or `hf:owner/name`, makes of each word or phrase as a sentence.

    By default these are the lexicon's, and the first `limit` whole words of the model's tokenizer (5,000), which the
    probes and some methods need. Saved as a folder after an affine transform, it is the model with one more layer.
    """
    if not isinstance(model, str | os.PathLike) or isinstance(words, str):
        raise InputError("encode takes a model's folder or hf:owner/name, and a list of words.")
    name = os.fspath(model)
    require_at_least("limit", limit := COMMON_WORDS if limit is None else limit, 1)
    listed = None if words is None else list(words)
    own = [word for one in lexicons(lexicon, []) for word in one._words] if listed is None else listed
    require_extra("sentence_transformers", "torch", f"Running {name}")
    root = hub_files(name, None, OTHER_WEIGHTS) if name.startswith("hf:") else located(name)
    if not os.path.isfile(root / MODULES):
        raise InputError(f"{name} is not a sentence-transformers model: it has no {MODULES}. Leave --encoder out.")
    from sentence_transformers import SentenceTransformer

    quieten()
    with explained(
        f"Cannot run {name}", "Check that it is whole, is saved as safetensors, and needs no code of its own."
    ):
        safely = {"local_files_only": True, "trust_remote_code": False, "model_kwargs": {"use_safetensors": True}}
        encoder = SentenceTransformer(str(root), **safely)
        texts = list(dict.fromkeys([*(islice(_whole_words(encoder.tokenizer), limit) if listed is None else []), *own]))
        blocks = []
        with progress(f"Encoding with {name}", len(texts)) as update:
            for span in spans(len(texts), 1, 1_024):
                blocks.append(encoder.encode(texts[span], batch_size=256, show_progress_bar=False))
                update(span.stop)
    embedding = Embedding(texts, np.concatenate(blocks) if blocks else [], name=name)
    embedding._origin = Encoder(root, len(texts))
    return embedding


def _whole_words(tokenizer: Any) -> Iterator[str]:
    """In the order of their ids, which is mostly that of frequency."""
    ids = tokenizer.get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    marked = [token[1:] for token in tokens if token.startswith(WORD_STARTS)]
    return (word for word in (marked if 10 * len(marked) > len(tokens) else tokens) if len(word) > 2 and word.isalpha())


@dataclass(frozen=True)
class Encoder:
    format: ClassVar = "sentence-transformers"
    root: Path
    words: int

    def __len__(self) -> int:
        return self.words

    def files(self, embedding: Embedding) -> Iterator[File]:
        dim, files = embedding.dim, copies(self.root)
        transform = reduce(Transform.then, embedding._transforms, Transform(dim, []))
        if not transform._is_affine:
            raise InputError("A last layer can hold only an affine transform. Use --method project, leace or inlp.")
        modules = read_json(self.root / MODULES)
        if modules[-1]["type"].endswith("Normalize"):
            warn("The new last layer changes lengths. For dot products, encode with normalize_embeddings=True.")
        plus, minus = transform(np.eye(dim)), transform(-np.eye(dim))  # A zero row is padding, and gets no shift.
        weights = {"linear.weight": np.ascontiguousarray((plus - minus).T / 2), "linear.bias": (plus + minus)[0] / 2}
        config = {"in_features": dim, "out_features": dim, "bias": True, "activation_function": "torch.nn.Identity"}
        at = len(modules)
        layer = {"idx": at, "name": str(at), "path": f"{at}_Dense", "type": "sentence_transformers.models.Dense"}
        new = {
            MODULES: json.dumps([*modules, layer], indent=2).encode(),
            f"{at}_Dense/config.json": json.dumps(config, indent=2).encode(),
            f"{at}_Dense/model.safetensors": safetensors.numpy.save(weights),
        }
        yield from (files | {name: [content] for name, content in new.items()}).items()
