"""Task data, as rows of named columns; and a user's texts, queries and judgements."""

from ._judgements import Judgements, read_judgements
from ._records import Records, data_files, header_separator, is_json, read_records
from ._sentence_pairs import SentencePair, read_sentence_pairs
from ._texts import Texts, TextSource, read_texts

__all__ = [
    "Judgements", "Records", "SentencePair", "TextSource", "Texts", "data_files", "header_separator", "is_json",
    "read_judgements", "read_records", "read_sentence_pairs", "read_texts",
]  # fmt: skip
