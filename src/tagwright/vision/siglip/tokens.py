"""Texts to what the text tower takes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagwright.photo import Array

LENGTH = 64
"""The tower was trained on padded texts and works in the padding too: with less, its vectors are wrong."""
BATCH = 4
TABLE = "text_model.embeddings.token_embedding.weight"
_PADDING, _END = 0, 1


class Tokenizer:
    def __init__(self, model: Path, table: Array) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_proto=model.read_bytes())
        self._table = table

    def rows(self, texts: Sequence[str]) -> Array:
        """The token table's rows for up to BATCH texts, as a full batch. A long text is cut."""
        ids = np.full((BATCH, LENGTH), _PADDING)
        for row, text in zip(ids, texts, strict=False):
            pieces = [*self._pieces.encode(text.encode(errors="replace"))[: LENGTH - 1], _END]
            row[: len(pieces)] = pieces
        return self._table.take(ids, axis=0)
