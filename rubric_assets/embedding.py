"""Sentence embeddings, computed once for each distinct text."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rubric_assets.errors import InputError
from rubric_assets.files import cache_dir, digest

DEFAULT_EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
_TEXTS_PER_COMMIT = 512

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text, so that a dot product is a cosine."""


class CachedEmbedder:
    """A sentence-transformers model that is loaded only when a text is new to this machine."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: Any = None
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
        with self._lock, closing(self._connect()) as database:
            vectors: dict[str, bytes] = {}
            for text, key in keys.items():
                row = database.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
                vectors.update((text, vector) for (vector,) in row)
            # Texts of like length share a batch, which spares padding.
            missing = iter(sorted((text for text in keys if text not in vectors), key=len))
            while batch := list(islice(missing, _TEXTS_PER_COMMIT)):
                fresh = dict(zip(batch, map(np.ndarray.tobytes, self._encode(batch)), strict=True))
                with database:
                    database.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                        [(keys[text], vector) for text, vector in fresh.items()],
                    )
                vectors.update(fresh)
        return np.stack([np.frombuffer(vectors[text], dtype=np.float32) for text in texts])

    def _connect(self) -> sqlite3.Connection:
        path = cache_dir() / "embeddings" / f"{digest(self.name)}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=120)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return database

    def _encode(self, texts: list[str]) -> Vectors:
        if self._model is None:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()
            try:
                self._model = SentenceTransformer(self.name)
            except (OSError, ValueError) as error:
                raise InputError(f"cannot load the embedding model {self.name}: {error}") from error
        encoded = self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(encoded, dtype=np.float32)


@cache
def open_embedder(name: str = DEFAULT_EMBEDDING) -> Embedder:
    return CachedEmbedder(name)
