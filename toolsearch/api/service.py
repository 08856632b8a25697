"""What one worker process holds, and the chores that it runs beside requests."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import to_thread

from toolsearch.api.admission import Admission
from toolsearch.api.embedder import Embedder, queue_for
from toolsearch.api.recorder import Recorder
from toolsearch.api.settings import Settings
from toolsearch.api.snapshots import Snapshots
from toolsearch.api.telemetry import log, log_failure
from toolsearch.catalog.access import Access, Project, authenticate
from toolsearch.catalog.database import Database, now, unavailable
from toolsearch.catalog.search_log import expire
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders.base import Encoder, usable_cores

T = TypeVar("T")

_AUTHENTICATORS = 4
_ADMIN_THREADS = 12
_LAST_CHORES_S = 3


class Service:
    def __init__(self, settings: Settings, encoder: Encoder | None) -> None:
        self.settings = settings
        self.database = Database(settings.database_url, settings.database_timeout_s)
        self.queue = queue_for(encoder) if encoder else None
        self.snapshots = Snapshots(self.database, encoder, settings)
        self.recorder = Recorder(self.database)
        self.admission = Admission(settings)
        self.upload_bytes = 0  # Of the catalogs that are being read or written now.
        self._embedder = Embedder(self.database, encoder, self.queue) if encoder and self.queue else None
        self._root_key = settings.root_key.get_secret_value() if settings.root_key else None
        # Pools of their own, so that slow writes never take the threads that searches need.
        self._authenticators = ThreadPoolExecutor(_AUTHENTICATORS, "authenticate")
        self._searchers = ThreadPoolExecutor(max(2, usable_cores()), "search")
        self._editing: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()  # By project.
        self._closing = False

    @asynccontextmanager
    async def running(self, _app: Any) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _ADMIN_THREADS
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, partial(self._note_closing, signal.getsignal(number)))
        flush = partial(asyncio.to_thread, self.recorder.flush)
        chores = [
            asyncio.create_task(_every(1, "recording searches", flush)),
            asyncio.create_task(_every(10, "dropping snapshots", self.snapshots.drop_deleted)),
            asyncio.create_task(_every(600, "expiring", partial(asyncio.to_thread, self._expire))),
        ]
        if self._embedder:
            self._embedder.start()
        yield
        if self._closing:
            _exit_within(self.settings.database_timeout_s + _LAST_CHORES_S)
        for chore in chores:
            chore.cancel()
        await _attempt("recording searches", flush)
        if self._embedder:
            self._embedder.stop()
        self.database.engine.dispose()

    async def authenticate(self, secret: str, tenant: str, project: str) -> Access:
        def look_up() -> Access:
            with self.database.read() as connection:
                return authenticate(connection, secret, tenant, project, self._root_key)

        if self.database.is_sqlite:  # A reader waits for no writer, and is done sooner than a thread wakes.
            return look_up()
        try:  # Every request starts here, so none piles up behind a database that has stopped answering.
            async with asyncio.timeout(self.settings.database_timeout_s):
                return await asyncio.get_running_loop().run_in_executor(self._authenticators, look_up)
        except TimeoutError:
            raise unavailable() from TimeoutError("no answer within TOOLSEARCH_DATABASE_TIMEOUT_S")

    async def check_database(self) -> None:
        try:
            await self.authenticate("", "", "")
        except ToolsearchError as error:
            if error.code != "unauthorized":
                raise

    async def search(self, work: Callable[[], T]) -> T:
        if self._embedder:
            self._embedder.searched_at = time.monotonic()
        return await asyncio.get_running_loop().run_in_executor(self._searchers, work)

    async def edit(self, project: Project, work: Callable[[], T]) -> T:
        """A project's edits take turns here, where waiting costs others no thread and no database lock."""
        async with self._editing.setdefault(project.id, asyncio.Lock()):
            return await to_thread.run_sync(work)

    def count_unembedded(self, project: Project, paths: Collection[str]) -> int:
        if self.queue is None:
            return 0
        with self.database.read() as connection:
            return self.queue.count_waiting(connection, project, paths)

    async def wait_for_embedding(
        self, project: Project, paths: Collection[str], wait: bool | None, gone: Callable[[], Awaitable[bool]]
    ) -> int:
        """Returns how many of `paths` are still left."""
        if self._embedder:
            self._embedder.wake()
        started = time.monotonic()
        patience_s = {True: float("inf"), False: 0, None: self.settings.embedding_wait_s}[wait]
        left = len(paths)
        with suppress(ToolsearchError):  # The write is committed, so a database fault now must not deny it.
            while left := await to_thread.run_sync(self.count_unembedded, project, paths):
                waited_s = time.monotonic() - started
                if waited_s >= patience_s or self._closing or await gone():
                    break
                await asyncio.sleep(min(0.01 + waited_s / 10 + left / 10_000, 2, patience_s - waited_s))
        return left

    def _note_closing(self, handler: Any, *arguments: Any) -> None:
        """Lets a write that waits for embedding answer now, and not hold up the shutdown."""
        self._closing = True
        handler(*arguments)

    def _expire(self) -> None:
        with self.database.write() as connection:
            expire(connection, now() - timedelta(days=self.settings.insights_days))
        if self.queue:
            self.queue.retire_others(self.database)


def _exit_within(seconds: float) -> None:
    """A thread that waits for a hung database cannot be stopped, and would keep the process for ever."""

    def give_up() -> None:
        log("error", "stopped without waiting for the database")
        os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()


async def _every(interval_s: float, name: str, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await _attempt(name, chore)
        await asyncio.sleep(interval_s)


async def _attempt(name: str, chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except Exception as error:
        log_failure(f"{name} failed", error)
