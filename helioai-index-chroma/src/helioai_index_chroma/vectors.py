"""One model's vectors in a Chroma collection, each under a digest of its text."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from helioai.errors import StorageError
from helioai_index_chroma.settings import SemanticSettings

FORMAT = 1
# With Chroma's search width of 100, near-twins hide each other. What lies below its sync
# threshold is inserted anew by every process, in another order and so into another graph.
_GRAPH = {
    "space": "cosine",
    "ef_construction": 200,
    "ef_search": 1000,
    "max_neighbors": 32,
    "sync_threshold": 2,
}
_READ_BATCH = 2000


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class Vectors:
    def __init__(self, settings: SemanticSettings, model: str, folder: Path) -> None:
        self._settings = settings
        self._model = model
        self._folder = folder
        self._client: Any = None
        self._collection: Any = None
        self._count = 0
        self._lock = threading.RLock()

    def is_empty(self) -> bool:
        """Answers without importing Chroma if nothing was ever stored."""
        if not self._settings.chroma_url and not self._folder.exists():
            return True
        with self._opened():
            return not self._count

    def held(self, texts: Sequence[str]) -> set[str]:
        return set(self._get(texts, []))

    def read(self, texts: Sequence[str]) -> dict[str, Any]:
        return self._get(texts, ["embeddings"])

    def write(self, texts: Sequence[str], vectors: Any) -> None:
        with self._opened() as collection:
            collection.add(ids=[*map(digest, texts)], embeddings=vectors, documents=list(texts))
            self._count = collection.count()

    def around(self, vector: Any, limit: int) -> list[str]:
        """Texts near a vector, by approximate search."""
        with self._opened() as collection:
            found = collection.query(
                query_embeddings=[vector], n_results=limit, include=["documents"]
            )
        return [text for text in found["documents"][0] if text]

    def close(self) -> None:
        with self._lock:
            if self._client is not None:
                self._client.close()
            self._client = self._collection = None

    def _get(self, texts: Sequence[str], include: list[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for first in range(0, len(texts), _READ_BATCH):
            by_digest = {digest(text): text for text in texts[first : first + _READ_BATCH]}
            with self._opened() as collection:
                rows = collection.get(ids=list(by_digest), include=include)
            values = rows["embeddings"] if include else rows["ids"]
            found |= {by_digest[key]: value for key, value in zip(rows["ids"], values, strict=True)}
        return found

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self._lock:
            try:
                # An embedded client does not search what another process has written since.
                if self._collection is None or self._collection.count() != self._count:
                    self._connect()
                yield self._collection
            except Exception as error:  # Chroma raises its own errors, httpx's and plain ones
                self._collection = None
                raise StorageError(self._trouble(error)) from error

    def _connect(self) -> None:
        import chromadb

        self.close()
        # Chroma would read the `.env` of the working folder, which is HelioAI's.
        quiet = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        if url := self._settings.chroma_url:
            token = self._settings.chroma_token
            self._client = chromadb.HttpClient(
                host=str(url).rstrip("/"),
                port=url.port,
                ssl=url.scheme == "https",
                headers={"Authorization": f"Bearer {token.get_secret_value()}"} if token else None,
                settings=quiet,
            )
        else:
            self._client = chromadb.PersistentClient(self._folder, settings=quiet)
        self._collection = self._client.get_or_create_collection(
            f"helioai-v{FORMAT}-{digest(self._model)[:16]}",
            configuration={"hnsw": _GRAPH},
            metadata={"model": self._model},
            embedding_function=None,
        )
        self._count = self._collection.count()

    def _trouble(self, error: Exception) -> str:
        cause = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
        if url := self._settings.chroma_url:
            return (
                f"Cannot use the Chroma server at {url.host} ({cause}); check HELIOAI_CHROMA_URL."
            )
        return f"Cannot use {self._folder} ({cause}); delete it and run `helioai index`."
