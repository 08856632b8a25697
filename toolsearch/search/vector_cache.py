"""Vectors kept on disk between runs, for searching with no server."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.encoders.sources import cache_folder

BATCH = 32


def cached_vectors(
    encoder: Encoder, texts: Sequence[str], progress: Callable[[int, int], None] | None = None
) -> dict[str, Floats]:
    """Each text's vector. Those not on disk are embedded on every core, with `progress(done, to_do)`."""
    keys = {text: hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16] for text in texts}
    folder = cache_folder() / "vectors"
    folder.mkdir(parents=True, exist_ok=True)
    vectors: dict[str, Floats] = {}
    with closing(sqlite3.connect(folder / f"{encoder.id}.sqlite", timeout=60)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        for text, key in keys.items():
            if row := db.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone():
                vectors[text] = np.frombuffer(row[0], np.float32)
        missing = [text for text in keys if text not in vectors]
        batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
        done = 0
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for batch, rows in zip(batches, pool.map(encoder.embed, batches), strict=True):
                vectors.update(zip(batch, rows, strict=True))
                with db:
                    db.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                        [(keys[text], vectors[text].tobytes()) for text in batch],
                    )
                done += len(batch)
                if progress:
                    progress(done, len(missing))
    return vectors
