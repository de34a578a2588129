"""A transform as a step of a scikit-learn pipeline."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from ._arrays import Rows
from ._embedding import Embedding
from ._errors import InputError
from ._tasks._data import tokenise
from ._transform import Transform


class Debiaser(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Applies a fitted transform to rows of vectors. With an `embedding`, it takes texts instead.

    A text becomes the mean of its words' transformed vectors, or zeros if the embedding has none of them. Transforms
    that depend on each row's word work only on texts. `fit` learns nothing from the data, so none of it can leak.
    """

    def __init__(self, method: Transform, *, embedding: Embedding | None = None, lang: str | None = None) -> None:
        self.method = method
        self.embedding = embedding
        self.lang = lang

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803  scikit-learn's name.
        if not isinstance(self.method, Transform):
            raise InputError("Debiaser needs a Transform, such as unslant.debias.project(embedding).")
        self.dim_ = self.method.dim
        return self

    def transform(self, X: Any) -> Rows:  # noqa: N803
        if self.embedding is None:
            return self.method(np.asarray(X), lang=self.lang)
        texts = [tokenise(str(text), most=None) for text in np.asarray(X, dtype=object).reshape(len(X))]
        fair = self.method(self.embedding, lang=self.lang)
        found = {word: fair.find(word, lang=self.lang or "en") for word in {word for text in texts for word in text}}
        rows = np.zeros((len(texts), fair.dim), np.float32)
        for row, text in zip(rows, texts, strict=True):
            if vectors := [match.vector for word in text if (match := found[word])]:
                row[:] = np.mean(vectors, axis=0)
        return rows

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        return np.array([f"debiaser{at}" for at in range(self.method.dim)], dtype=object)

    def __sklearn_clone__(self) -> Self:
        """The transform and the embedding are read-only, and may be large, so clones share them."""
        return copy(self)
