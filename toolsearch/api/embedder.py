"""Background threads that work through the embedding queue."""

import threading
import time

from toolsearch.api.telemetry import EMBEDDED, log_failure
from toolsearch.catalog.database import Database, digest
from toolsearch.catalog.embedding_queue import Claim, EmbeddingQueue
from toolsearch.catalog.tenancy import advance, lock_project
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.jsontext import dumps
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders.base import Encoder, usable_cores
from toolsearch.search.views import embedding_texts

_CLAIM_JOBS = 8  # Small, since a new write waits for the claim in hand.
_POLL_S = 1.0
_QUIET_S = 10.0  # With no search for this long, embedding takes every core.
_MAX_THREADS = 8
# Announcing vectors makes the next search rebuild its snapshot, so it is done ever more rarely.
_FIRST_ANNOUNCEMENT = 256


def queue_for(encoder: Encoder) -> EmbeddingQueue:
    """The recipe changes with the model, and with the texts that a release makes of a sample function."""
    words = " ".join(f"sampleWord_{number}" for number in range(400))
    schema = {
        "type": "object",
        "properties": {"sampleArgument": {"description": "Some text.", "enum": ["a", "b"]}},
    }
    members = [
        {"type": "function", "name": "get_HTTPStatus", "description": text, "parameters": schema}
        | {"x-toolsearch": {"examples": [text]}}
        for text in ("Short.", words)
    ]
    sample = functions_of(
        [{"type": "namespace", "name": "sample-space", "description": words, "tools": members}]
    )
    recipe = digest(dumps([encoder.id, [embedding_texts(function) for function in sample]]))
    return EmbeddingQueue(encoder.id, recipe[:16], embedding_texts)


class Embedder:
    def __init__(self, database: Database, encoder: Encoder, queue: EmbeddingQueue) -> None:
        self.searched_at = float("-inf")  # On the monotonic clock.
        self._database = database
        self._encoder = encoder
        self._queue = queue
        self._stopping = False
        self._caught_up_until = float("-inf")
        self._wakers = [threading.Event() for _ in range(min(usable_cores(), _MAX_THREADS))]
        self._threads = [
            threading.Thread(target=self._run, args=(number,), name="embedder", daemon=True)
            for number in range(len(self._wakers))
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        for waker in self._wakers:
            waker.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        for thread in self._threads:
            thread.join()

    def _run(self, number: int) -> None:
        while not self._stopping:
            self._wakers[number].clear()
            try:
                if number == 0:
                    busy = self._embed_some() | self._catch_up()
                else:
                    busy = time.monotonic() - self.searched_at > _QUIET_S and self._embed_some()
            except Exception as error:  # The claim runs out, and the work is tried again.
                busy = isinstance(error, ToolsearchError) and error.code == "not_found"  # Deleted meanwhile.
                if not busy:
                    log_failure("embedding failed", error)
            if not busy:
                self._wakers[number].wait(_POLL_S)

    def _embed_some(self) -> bool:
        claim = self._queue.claim(self._database, _CLAIM_JOBS)
        if claim is None:
            return False
        with self._database.read() as connection:
            missing = sorted(self._queue.store(claim.project.tenant_id).missing(connection, claim.texts))
        embedded = dict(zip(missing, self._encoder.embed(missing), strict=True)) if missing else {}
        EMBEDDED.inc(len(missing))
        with self._database.write() as connection:
            self._queue.finish(connection, claim, embedded, _passes_milestone(claim))
        return True

    def _catch_up(self) -> bool:
        """Plans one project that was last edited under another model, if there is one."""
        if time.monotonic() < self._caught_up_until:
            return False
        with self._database.read() as connection:
            project = self._queue.first_behind(connection)
        if project is None:
            self._caught_up_until = time.monotonic() + _POLL_S
            return False
        with self._database.write() as connection:
            project = lock_project(connection, project)
            if self._queue.is_behind(connection, project):
                self._queue.catch_up(connection, advance(connection, project))
        return True


def _passes_milestone(claim: Claim) -> bool:
    """Whether the claim holds the write's 256th, 512th, 1,024th... job."""
    return any(turn >= _FIRST_ANNOUNCEMENT and turn.bit_count() == 1 for turn in claim.turns)
