import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

import unslant
from unslant.debias import gaussian, project


@pytest.fixture
def both(slanted):
    return project(slanted).then(gaussian(slanted, sigma=0.1))


def test_composing_applies_in_order(slanted, both):
    np.testing.assert_array_equal(
        both(slanted).vectors, gaussian(slanted, sigma=0.1)(project(slanted)(slanted)).vectors
    )


def test_a_saved_transform_gives_the_same_bits_and_the_same_bytes(tmp_path, slanted, both):
    both.save(tmp_path / "one")
    loaded = unslant.Transform.load(tmp_path / "one")
    loaded.save(tmp_path / "two")
    np.testing.assert_array_equal(loaded(slanted).vectors, both(slanted).vectors)
    assert loaded.fits == both.fits
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


def test_arrays_rows_and_embeddings_agree(slanted, both):
    transform = project(slanted)
    fair = transform(slanted)
    np.testing.assert_array_equal(transform(slanted.vectors), fair.vectors)
    np.testing.assert_array_equal(transform(slanted["he"].tolist()), fair["he"])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fair)).vectors, fair.vectors)
    with pytest.raises(unslant.InputError, match="words="):
        both(slanted.vectors)


def test_another_size_of_vector_and_an_overflow_are_refused(slanted):
    with pytest.raises(unslant.InputError, match=r"60 dimensions.*has 3"):
        project(slanted)(unslant.Embedding(["a"], [[1, 2, 3]]))
    with pytest.raises(unslant.InputError, match="row 1 not finite"):
        project(slanted)(np.full(60, 3.4e38))


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (None, "not a transform that unslant wrote"),
        ({"kind": "table", "format_version": 1}, "holds a table"),
        ({"kind": "transform", "format_version": 99}, "version 99.*Upgrade"),
        ({"kind": "transform", "format_version": 1, "dim": 2, "steps": [{"kind": "magic"}]}, "'magic'.*Upgrade"),
        (
            {"kind": "transform", "format_version": 1, "dim": 3, "steps": [{"kind": "low-rank"}], "fits": []},
            "wrong size",
        ),
    ],
)
def test_a_wrong_file_is_explained(file, description, message):
    tensors = {"0.read": np.eye(2), "0.write": np.eye(2), "0.shift": np.zeros(2)}
    with pytest.raises(unslant.InputError, match=message):
        unslant.Transform.load(
            file(safetensors.numpy.save(tensors, description and {"unslant": json.dumps(description)}))
        )
