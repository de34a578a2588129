"""The peers' side of the benchmarks. It runs in their own environment, and prints its timings as JSON."""

import json
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

LEXICON = tomllib.loads((Path(__file__).resolve().parents[1] / "src/unslant/_lexicon/en.toml").read_text())


def query(name: str) -> Any:
    from wefe.query import Query

    test = LEXICON["bias"]["gender"]["association"][name]
    lists = [
        [[word.lower() for word in LEXICON["lists"][key]] for key in test[side]] for side in ("targets", "attributes")
    ]
    return Query(*lists)


def whole_job(source: str, out: str) -> dict[str, float]:
    """What a user of gensim and WEFE does today: load, measure, debias, measure, save. It computes no p-values."""
    from gensim.models import KeyedVectors
    from wefe.debias.hard_debias import HardDebias
    from wefe.metrics import WEAT
    from wefe.word_embedding_model import WordEmbeddingModel

    start = time.perf_counter()
    model = WordEmbeddingModel(KeyedVectors.load_word2vec_format(source), "table")
    read = time.perf_counter() - start

    gender = LEXICON["bias"]["gender"]
    fitted = HardDebias().fit(model, definitional_pairs=gender["fit"], equalize_pairs=gender["fit"])
    fair = fitted.transform(model, ignore=gender["protected"])
    for name in gender["association"]:
        for table in (model, fair):
            WEAT().run_query(query(name), table)

    start = time.perf_counter()
    fair.wv.save_word2vec_format(out)
    return {"read": read, "write": time.perf_counter() - start}


def p_value(source: str) -> dict[str, float]:
    from gensim.models import KeyedVectors
    from wefe.metrics import WEAT
    from wefe.word_embedding_model import WordEmbeddingModel

    model = WordEmbeddingModel(KeyedVectors.load_word2vec_format(source, binary=True), "table")
    start = time.perf_counter()
    result = WEAT().run_query(query("math"), model, calculate_p_value=True)
    return {"seconds": time.perf_counter() - start, "p": result["p_value"]}


def train(corpus: str, out: str, *sizes: str) -> None:
    """CBOW through `corpus_file`, which is gensim's fastest way."""
    from gensim.models import Word2Vec

    options = dict(zip(["vector_size", "window", "negative", "epochs", "workers"], map(int, sizes), strict=True))
    Word2Vec(corpus_file=corpus, alpha=0.05, sample=1e-3, min_count=5, **options).wv.save_word2vec_format(
        out, binary=True
    )


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
