"""Vectors kept on disk between runs, for searching with no server."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from toolsearch.definitions.text import well_formed
from toolsearch.search.encoders.base import Encoder, Floats, usable_cores
from toolsearch.search.encoders.sources import cache_folder

_BATCH = 32


def cached_vectors(
    encoder: Encoder, texts: Sequence[str], progress: Callable[[int, int], None] | None = None
) -> dict[str, Floats]:
    """Each text's vector. Those not on disk are embedded on every core, with `progress(done, to_do)`."""
    store = _Store(cache_folder() / "vectors" / f"{encoder.id}.sqlite")
    vectors = store.read(texts)
    missing = [text for text in dict.fromkeys(texts) if text not in vectors]
    batches = [missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)]
    pool = ThreadPoolExecutor(usable_cores())
    try:
        for number, rows in enumerate(pool.map(encoder.embed, batches)):
            embedded = dict(zip(batches[number], rows, strict=True))
            store.write(embedded)
            vectors |= embedded
            if progress:
                progress(number * _BATCH + len(rows), len(missing))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the rest of the catalog.
    return vectors


class _Store:
    """One model's vectors. All can be made again, so a cache that fails costs time and never a search."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._has_warned = False

    def read(self, texts: Sequence[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        with self._failing_softly(), closing(self._connect()) as database:
            database.execute("BEGIN")  # One lock for all the look-ups.
            for text in texts:
                row = database.execute(
                    "SELECT vector FROM vectors WHERE key = ?", [text_key(text)]
                ).fetchone()
                if row:
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def write(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(text_key(text), vector.tobytes()) for text, vector in vectors.items()]
        with self._failing_softly(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=30)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        return database

    @contextmanager
    def _failing_softly(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if not self._has_warned:
                advice = "Delete it, or set TOOLSEARCH_CACHE_DIR to a folder that can be written."
                logging.getLogger(__name__).warning(
                    "Vectors are not kept in %s: %s. %s", self._path, error, advice
                )
            self._has_warned = True


def text_key(text: str) -> bytes:
    return hashlib.sha256(well_formed(text).encode()).digest()[:16]
