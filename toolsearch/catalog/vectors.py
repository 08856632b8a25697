"""Stored vectors. They are shared by a tenant's projects and revisions, and by nobody else."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, exists, select

from toolsearch.catalog.database import batches, digest, insert_new
from toolsearch.catalog.tables import vector_uses, vectors

_STORED_AS = "<f4"


class VectorStore:
    """One tenant's vectors for one model."""

    def __init__(self, tenant_id: int, model_id: str) -> None:
        self._tenant_id = tenant_id
        self._salt = f"{tenant_id}\0{model_id}\0"

    def key(self, text: str) -> str:
        return digest((self._salt + text).encode())

    def read(self, connection: Connection, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        by_key = {self.key(text): text for text in texts}
        stored = select(vectors.c.key, vectors.c.vector)
        return {
            by_key[key]: np.frombuffer(vector, dtype=_STORED_AS)
            for batch in batches(list(by_key))
            for key, vector in connection.execute(stored.where(vectors.c.key.in_(batch))).all()
        }

    def missing(self, connection: Connection, texts: Sequence[str]) -> set[str]:
        by_key = {self.key(text): text for text in texts}
        for batch in batches(list(by_key)):
            for key in connection.scalars(select(vectors.c.key).where(vectors.c.key.in_(batch))).all():
                del by_key[key]
        return set(by_key.values())

    def write(self, connection: Connection, embedded: Mapping[str, NDArray[np.float32]]) -> None:
        by_key = {self.key(text): vector.astype(_STORED_AS).tobytes() for text, vector in embedded.items()}
        # In key order, so that two replicas with the same texts cannot deadlock.
        rows = [{"key": key, "tenant_id": self._tenant_id, "vector": by_key[key]} for key in sorted(by_key)]
        insert_new(connection, vectors, rows)


def drop_unused_vectors(connection: Connection, tenant_id: int) -> None:
    """The caller holds the tenant alone, so that no write is about to use one."""
    unused = ~exists().where(vector_uses.c.key == vectors.c.key)
    connection.execute(delete(vectors).where(vectors.c.tenant_id == tenant_id, unused))
