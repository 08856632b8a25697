"""The cache of live snapshots: built on demand, each once, within a bound on memory."""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from toolsearch.api.settings import Settings
from toolsearch.api.telemetry import SNAPSHOT_BUILDS
from toolsearch.catalog.access import Access, Grant
from toolsearch.catalog.database import Database
from toolsearch.catalog.slots import Slot, read_functions, read_slots, with_taught
from toolsearch.catalog.tenancy import existing_projects
from toolsearch.catalog.vectors import VectorStore
from toolsearch.definitions.entries import Function
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.snapshot import Snapshot

_BUILDERS = 4  # So that a large catalog's build does not hold up the small ones.
_SLOT_BYTES = 400
_ENTRY_BYTES = 20_000

# Each grant has a snapshot of its own: what a key may not see has no part even in its statistics.
_Key = tuple[int, Grant]


class _Entry(NamedTuple):
    generation: int
    snapshot: Snapshot
    stored: dict[Slot, Function]

    @property
    def nbytes(self) -> int:
        return self.snapshot.nbytes + _SLOT_BYTES * len(self.stored) + _ENTRY_BYTES


class Snapshots:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, database: Database, encoder: Encoder | None, settings: Settings) -> None:
        self._database = database
        self._encoder = encoder
        self._settings = settings
        self._entries: OrderedDict[_Key, _Entry] = OrderedDict()
        self._building: dict[_Key, asyncio.Task[_Entry]] = {}
        self._builders = ThreadPoolExecutor(_BUILDERS, "snapshot")

    async def get(self, access: Access) -> Snapshot:
        """Never older than the project was when the request was authenticated."""
        key = (access.project.id, access.key.grant)
        entry = self._entries.get(key)
        if entry:
            self._entries.move_to_end(key)
        while entry is None or entry.generation < access.project.generation:
            if key not in self._building:
                self._building[key] = asyncio.create_task(self._refresh(key, access))
            entry = await asyncio.shield(self._building[key])
        return entry.snapshot

    async def drop_deleted(self) -> None:
        held = {project_id for project_id, _ in self._entries}

        def existing() -> set[int]:
            with self._database.read() as connection:
                return existing_projects(connection, list(held))

        deleted = held - await asyncio.to_thread(existing)
        for key in [key for key in self._entries if key[0] in deleted]:
            del self._entries[key]

    async def _refresh(self, key: _Key, access: Access) -> _Entry:
        try:
            loop = asyncio.get_running_loop()
            entry = await loop.run_in_executor(self._builders, self._build, access, self._entries.get(key))
        finally:
            del self._building[key]
        self._entries[key] = entry
        self._entries.move_to_end(key)
        excess = sum(entry.nbytes for entry in self._entries.values()) - self._settings.cache_mib * 2**20
        while excess > 0 and len(self._entries) > 1:
            excess -= self._entries.popitem(last=False)[1].nbytes
        return entry

    def _build(self, access: Access, previous: _Entry | None) -> _Entry:
        project = access.project
        store = VectorStore(project.tenant_id, self._encoder.id if self._encoder else "")

        def vectors(texts: Sequence[str]) -> Mapping[str, Floats]:
            with self._database.read() as connection:
                return store.read(connection, texts)

        with self._database.read() as connection:
            slots = read_slots(connection, project.id, project.revision, access.key.grant)
            stored = read_functions(connection, project.id, slots, previous.stored if previous else None)
            functions = with_taught(connection, project.id, stored.values())
        snapshot = Snapshot(
            functions,
            self._encoder,
            vectors,
            project.description,
            previous.snapshot if previous else None,
            self._settings.max_goal_chars,
        )
        SNAPSHOT_BUILDS.inc()
        return _Entry(project.generation, snapshot, stored)
