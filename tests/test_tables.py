"""Tables as pandas, NumPy, PyArrow, R and the Embedding Projector keep them."""

import gzip
import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.scripts.word2vec2tensor import word2vec2tensor
from hypothesis import given
from hypothesis import strategies as st

import unslant
from unslant import Embedding, InputError

WORDS = ["nurse", "head nurse", "1,000", '"quoted"', "a;b", "nan", "1990", "नर्स", "#"]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)
FRAME = pd.DataFrame(ROWS, index=WORDS)
NAMED = FRAME.add_prefix("dim ").rename_axis("Word").reset_index()
LISTS = pd.DataFrame({"text": WORDS, "n_tokens": 3, "embedding": ROWS.tolist()})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_read(source, **options):
    table = unslant.load(source, **options)
    assert table.words == WORDS
    np.testing.assert_allclose(table.vectors, ROWS, atol=1e-7)


SHEETS = {
    "pandas": FRAME.to_csv(),
    "no header": FRAME.to_csv(header=False),
    "tabs": FRAME.to_csv(sep="\t"),
    "tabs, named": NAMED.to_csv(sep="\t", index=False),
    "numbered rows": NAMED.to_csv(),
    "words last": NAMED[[*NAMED.columns[1:], "Word"]].to_csv(index=False),
    "European": NAMED.to_csv(sep=";", decimal=",", index=False),
    "European tabs": NAMED.to_csv(sep="\t", decimal=",", index=False),
    "all quoted": NAMED.to_csv(index=False, quoting=1),
    "R": FRAME.add_prefix("V").to_csv(index_label=False, quoting=2),
    "lists": LISTS.to_csv(),
    "printed arrays": LISTS.assign(embedding=[np.array2string(row, 30, 9) for row in ROWS]).to_csv(index=False),
    "Excel": "\ufeffMy vectors,,,,,,\r\n,,,,,,\r\n" + NAMED.to_csv(index=False, lineterminator="\r\n") + ",,,,,,\r\n",
    "old Mac": NAMED.to_csv(index=False, lineterminator="\r"),
    "trailing separator": NAMED.to_csv(index=False, lineterminator="\n").replace("\n", ",\n"),
    "counts": NAMED.assign(count=range(90, 81, -1)).to_csv(index=False),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_however_it_was_saved(file, name):
    assert_read(file(SHEETS[name], "vectors.csv"))
    assert_read(file(gzip.compress(SHEETS[name].encode())))


def test_a_sheet_in_an_archive(file):
    Path("in").mkdir()
    file(SHEETS["pandas"], "in/vectors.csv")
    file("a,b,0.5\nc,d,0.25\n", "in/scores.csv")
    assert_read(shutil.make_archive("packed", "zip", "in"))


@given(
    st.lists(st.text("ab ,;\"'\n#é1.", min_size=1, max_size=5).filter(lambda word: word == word.strip()), unique=True)
)
def test_any_word_that_pandas_quotes_comes_back(file, words):
    words = ["first", *words]
    rows = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    table = unslant.load(file(pd.DataFrame(rows, index=words).rename_axis("word").to_csv()))
    assert (table.words, table.vectors.tolist()) == (words, rows.tolist())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,0.5,0.25\nb,0.5\nc,0.1,0.2\n", "line 2.*2 columns, where the others have 3"),
        ("a,0.5\nb,0.5,0.1\nc,0.1,0.2\n", "line 1.*2 columns"),
        ("a,0.5,0.25\n1,000,0.5,0.1\nc,0.1,0.2\n", "line 2.*needs quotes"),
        ("a,0.5,0.25\nb,,0.5\nc,0.1,0.2\n", "line 2: '' stands where"),
        ("a,0.5,0.25\nb,NaN,0.5\nc,0.1,0.2\n", "line 2: 'NaN' stands where"),
        ('a,0.5,0.25\nc,0.1,0.2\n"b,0.5,0.5\n', "line 3.*quotation"),
        ("a,noun,0.5,0.25\nb,verb,0.1,0.2\n", "several columns"),
        ('word,vector\na,"[0.5, 0.25]"\nb,"[0.5, 0.1, 0.2]"\n', "line 3.*3 values, not 2"),
    ],
)
def test_a_bad_sheet_is_named(file, text, message):
    with pytest.raises(InputError, match=f"bad.csv.*{message}"):
        unslant.load(file(text, "bad.csv"))


@pytest.mark.parametrize(
    "frame",
    [LISTS, NAMED, FRAME.rename(columns=str), LISTS.assign(embedding=list(ROWS), text=pd.Categorical(WORDS))],
    ids=["lists", "columns", "index", "categories"],
)
def test_parquet_from_pandas_and_back(frame):
    frame.to_parquet("in.parquet")
    assert_read("in.parquet")
    unslant.save(unslant.load("in.parquet"), "out.parquet")
    written = pd.read_parquet("out.parquet")
    assert (list(written["word"]), np.stack(written["vector"]).tolist()) == (WORDS, ROWS.tolist())


@pytest.mark.parametrize(
    "arrays",
    [
        {"words": WORDS, "vectors": ROWS},
        {"arr_0": np.asfortranarray(ROWS, ">f8"), "arr_1": np.array(WORDS, dtype=object)},
        {"E": ROWS, "w": [word.encode() for word in WORDS], "counts": np.arange(len(WORDS)), "dim": 6},
        {"vocab": WORDS, "embeddings": ROWS, "context": -ROWS},
    ],
    ids=["plain", "objects", "bytes", "two matrices"],
)
def test_npz(arrays):
    for save in (np.savez, np.savez_compressed):
        save("in.npz", **arrays)
        assert_read("in.npz")


def test_several_matrices_need_a_member():
    np.savez("in.npz", words=WORDS, first=-ROWS, second=ROWS)
    with pytest.raises(InputError, match=r"'first\.npy', 'second\.npy'.*--member"):
        unslant.load("in.npz")
    assert_read("in.npz", member="second")


def test_numpy_opens_our_npz():
    unslant.save(Embedding(WORDS, ROWS), "out.npz")
    with np.load("out.npz") as arrays:
        assert (arrays["words"].tolist(), arrays["vectors"].tolist()) == (WORDS, ROWS.tolist())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.vocab", "\n".join(WORDS)),
        ("words.txt", "\ufeff" + "\r\n".join([*WORDS, "", ""])),
        ("vocab.txt", "".join(f"{word} 7\n" for word in WORDS)),
        ("in_labels.csv", pd.DataFrame({"token": WORDS}).to_csv()),
        ("in.json", json.dumps(WORDS)),
        ("vocab.json", json.dumps({word: WORDS.index(word) for word in sorted(WORDS)})),
        ("metadata.tsv", "Count\tWord\n" + "".join(f"7\t{word}\n" for word in WORDS)),
    ],
)
def test_npy_with_its_words_beside_it_or_named(file, name, content):
    np.save("in.npy", ROWS)
    beside = file(content, name)
    assert_read("in.npy")
    assert_read(".")
    Path("elsewhere").mkdir()
    assert_read("in.npy", words=beside.rename(f"elsewhere/{name}"))


def test_words_that_are_absent_too_few_or_in_doubt(cli, file):
    np.save("in.npy", ROWS)
    assert "no words" in cli("info", "in.npy").err
    assert "has 2 words, and in.npy has 9 rows" in cli("info", "in.npy", "--words", file("a\nb\n", "few.txt")).err
    file("\n".join(WORDS), "words.txt"), file("\n".join(WORDS[::-1]), "labels.txt")
    assert "Pick one with --words" in cli("info", "in.npy").err
    assert cli("convert", "in.npy", "out.safetensors", "--words", "words.txt").code == 0
    assert_read("out.safetensors")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_no_pickle_is_run(file):
    np.savez("in.npz", vectors=ROWS[:1], words=np.array([Trap()]))
    np.save("objects.npy", {"nurse": Trap()})
    for source in ["in.npz", "objects.npy", *(file(pickle.dumps(Trap(), at), f"{at}.kv") for at in range(6))]:
        with pytest.raises(InputError):
            unslant.load(source)
    assert not Path("ran").exists()


def test_the_projectors_pair_as_gensim_exports_it(slanted):
    unslant.save(slanted, "in.bin")
    word2vec2tensor("in.bin", "news", binary=True)
    table = unslant.load("news_tensor.tsv")
    assert (table.words, table.vectors.tolist()) == (slanted.words, slanted.vectors.tolist())


@pytest.mark.parametrize(
    ("name", "format", "files"),
    [
        ("fair.tsv", None, ["fair.tsv", "fair_metadata.tsv"]),
        ("out", "projector", ["out/vectors.tsv", "out/metadata.tsv"]),
    ],
)
def test_the_projectors_pair_is_written(name, format, files):
    unslant.save(Embedding(WORDS, ROWS), name, format=format)
    assert np.loadtxt(files[0], np.float32, delimiter="\t").tolist() == ROWS.tolist()
    assert Path(files[1]).read_text("utf-8").splitlines() == WORDS
    assert_read(name)
    assert_read(shutil.make_archive(Path("../packed").absolute(), "zip", Path(files[0]).parent))


def test_the_projector_gets_no_word_that_would_shift_its_rows():
    with pytest.warns(unslant.InputWarning, match="cannot hold 3 words"):
        unslant.save(Embedding(["", "a\tb", "c\nd", "e f"], np.eye(4) / 2), "out.tsv")
    assert unslant.load("out.tsv").words == ["_", "a_b", "c_d", "e f"]
