"""A file of every format version that was ever written. These files never change."""

from pathlib import Path

import numpy as np

import unslant

STORED = Path(__file__).with_name("stored")


def test_table_version_1():
    table = unslant.load(STORED / "table-1.safetensors")
    assert table.words == ["he", "she", "नर्स", "head nurse"]
    assert table.vectors.tolist() == [[3, 4, 0], [-3, 4, 0], [-2, 2, 1], [0.5, 0.25, -1]]


def test_transform_version_1_and_its_noise():
    transform = unslant.Transform.load(STORED / "transform-1.safetensors")
    assert [fit.method for fit in transform.fits] == ["project", "gaussian"]
    np.testing.assert_allclose(transform([-2, 2, 1], words=["नर्स"]), [-0.0743842, 1.8818642, 0.9179222], atol=1e-6)


def test_lexicon_version_1():
    lexicon = unslant.Lexicon.load(STORED / "lexicon-1.toml")
    gender = lexicon.biases["gender"]
    assert (lexicon.language, lexicon.version, list(lexicon.controls)) == ("en", "2024", ["taste"])
    assert (gender.fit, gender.test, gender.forms) == ((("he", "she"),), (("king", "queen"),), (("actor", "actress"),))
    assert (gender.neutral_words, gender.protected) == (["pilot", "head nurse", "kind"], ("king",))
    assert [listed.words for listed in gender.tests["jobs"].groups_first] == [
        ("he",),
        ("she",),
        ("pilot",),
        ("pilot", "head nurse"),
    ]


def test_table_version_2():
    table = unslant.load(STORED / "table-2.safetensors")
    assert table.words == ["he", "she", "नर्स", "head nurse"]
    assert table.vectors.tolist() == np.tile([0.25, -0.75, 0.75, -0.25], 5).reshape(4, 5).tolist()


def test_the_linear_and_rounding_steps():
    transform = unslant.Transform.load(STORED / "transform-1-steps.safetensors")
    assert transform([[0.1, -2.0]]).tolist() == [[0.75, 0.25]]


def test_the_steps_that_hold_words_or_other_steps():
    transform = unslant.Transform.load(STORED / "transform-1-nested.safetensors")
    rows = transform([[3, 4, 0], [-2, 2, 1]], words=["he", "नर्स"])
    np.testing.assert_allclose(rows, [[0, 1, 0], [0, 0.989661, 0.143426]], atol=1e-6)
