"""Methods on values near the ends of float32: the same result at another scale, or a refusal."""

import numpy as np
import pytest

import unslant
from unslant import debias
from unslant.debias._gather import gathering
from unslant.debias._hsr import ridge_residual


@pytest.mark.parametrize(
    ("method", "options", "power"),
    [(debias.leace, {}, 123), (debias.leace, {}, -100), (debias.double_hard, {"candidates": 2}, 123)],
)
def test_the_scale_of_a_table_changes_nothing_else(slanted, method, options, power):
    scaled = unslant.Embedding(slanted.words, np.ldexp(slanted.vectors, power))
    expected = method(slanted, **options)(slanted).vectors
    assert np.abs(expected - slanted.vectors).max() > 1
    np.testing.assert_allclose(np.ldexp(method(scaled, **options)(scaled).vectors, -power), expected, atol=1e-4)


def test_gather_finds_the_centre_of_huge_rows():
    rows = np.full((200, 4), 1e37, np.float32)
    assert (gathering(rows, -rows, 0).centre > 1e35).all()


def test_a_regression_that_would_leave_zeros_is_refused():
    words = unslant.Lexicon.load("en").stop_words
    table = unslant.Embedding([*words, "nurse"], np.random.default_rng(0).normal(0, 1e37, (len(words) + 1, 4)))
    with pytest.raises(unslant.InputError, match="leaves nothing of the vectors"):
        debias.hsr_stopwords(table)


def test_long_regressors_leave_what_is_orthogonal_to_them():
    regressor = np.array([[1, 2, 2]]) / 3
    np.testing.assert_allclose(
        ridge_residual(regressor * 1e37, 50).matrix, np.eye(3) - regressor.T @ regressor, atol=1e-6
    )
