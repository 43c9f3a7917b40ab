"""Turns texts into unit vectors."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from helioai import ConfigError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Embedder:
    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Any = None
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            vectors: NDArray[np.float32] = self._model.encode(
                list(texts), normalize_embeddings=True, show_progress_bar=False
            )
        return vectors

    def _load(self) -> Any:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        try:
            try:
                # A model that is already here must not wait for the hub.
                return SentenceTransformer(self._name, local_files_only=True)
            except (OSError, ValueError):
                return SentenceTransformer(self._name)
        except Exception as error:  # the hub and torch raise many kinds
            raise ConfigError(
                f"Cannot load the embedding model {self._name!r} ({type(error).__name__}); check "
                "the network and HELIOAI_EMBEDDING_MODEL."
            ) from error
