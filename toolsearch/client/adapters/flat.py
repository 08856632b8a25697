"""A catalog for APIs with no search item and no namespaces: the search is a function, and names are flat."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Unpack

from toolsearch.client import discovery
from toolsearch.client.calling import Awaiting, Blocking
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery
from toolsearch.client.dispatch import BaseDispatcher, Result, Source
from toolsearch.client.history import SEARCH_CALL
from toolsearch.client.options import Options, checked_options, filters_of, passes
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.names import flat_names
from toolsearch.errors import ToolsearchError
from toolsearch.importers.exports import original_input

SEARCH_NAME = "toolsearch"  # OpenAI reserves `tool_search`, and pydantic-ai `search_tools`.

Dialect = Literal["chat", "anthropic"]


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any  # JSON text, or parsed.


class Found(NamedTuple):
    """The answer to a search."""

    names: list[str]
    note: str | None

    @property
    def text(self) -> str:
        """What the model reads, and what `names_in` reads back: the history is the only state."""
        if self.names:
            return json.dumps({"loaded": self.names, "note": "You can call these functions now."})
        return json.dumps({"loaded": [], "note": self.note})


def names_in(search_result: Any) -> list[str]:
    """Nothing, if the text has since been trimmed or summarised."""
    with suppress(ValueError, TypeError, KeyError):
        return [name for name in json.loads(search_result)["loaded"] if isinstance(name, str)]
    return []


class Loaded:
    """What a conversation's searches found, as its history is read from the start."""

    def __init__(self) -> None:
        self._last_wanted: dict[str, int] = {}  # In the order of loading.
        self._clock = 0

    def found(self, names: Sequence[str]) -> None:
        self._clock += len(names)
        self._last_wanted |= {name: self._clock - rank for rank, name in enumerate(names)}

    def called(self, name: str) -> None:
        if name in self._last_wanted:
            self.found([name])

    def latest(self, room: int) -> list[str]:
        """In the order of loading, less those that have gone longest without being found or called."""
        kept = set(sorted(self._last_wanted, key=self._last_wanted.__getitem__, reverse=True)[:room])
        return [name for name in self._last_wanted if name in kept]


class FlatCatalog(BaseDispatcher):
    """It takes and gives Responses entries under flat names. An adapter puts them in its API's format."""

    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None,
        sources: Sequence[Source],
        dialect: Dialect,
        **options: Unpack[Options],
    ) -> None:
        self._options: Options = {**checked_options(options), "flat": True}
        self._shown = filters_of(self._options)
        self._dialect: Dialect = dialect
        self._every: tuple[list[Json], list[Json]] = ([], [])
        super().__init__(catalog, handlers, sources=sources, **self._shown)

    async def declared(self, taken: Collection[str] = ()) -> list[Json]:
        """The search function, then the eager ones. `taken` names the application's own tools."""
        search, *eager = await self._call(self._catalog.tools, **self._shown)
        function = {"type": "function", "name": SEARCH_NAME, "strict": False, "defer_loading": False}
        described = {key: search[key] for key in ("description", "parameters")}
        return [function | described, *unshadowed(eager, taken)]

    async def offered(self, loaded: Loaded, taken: Collection[str], max_tools: int) -> tuple[list[Json], ...]:
        """`declared`, and as much of `loaded` as fits beside it and the key may still see, as it is now."""
        declared = await self.declared(taken)
        room = max_tools - len(declared) - len(taken)
        if room < 1:
            raise ToolsearchError(
                "too_large",
                f"A request holds {max_tools} tools, and {len(declared) + len(taken)} are there before any "
                "search. Defer some eager functions, or raise max_tools if the provider takes more.",
            )
        found = await self.definitions(loaded.latest(room))
        return declared, unshadowed(found, taken)

    async def definitions(self, names: Sequence[str]) -> list[Json]:
        """Of those that are deferred, and that the key may see."""
        found = await self._call(self._catalog.resolve, names, **self._shown) if names else {}
        return [loads(found[name].definition) | {"name": name} for name in found if not found[name].eager]

    async def every_deferred(self) -> list[Json]:
        """The very same list for as long as the catalog stays the same."""
        entries = await self._call(self._catalog.definitions)
        known, deferred = self._every
        if entries != known:
            deferred = await self._call(self._deferred, entries)
            self._every = (entries, deferred)
        return deferred

    async def answer(self, calls: Sequence[Call], held: Iterable[str] | None = None) -> list[Found | Result]:
        """The catalog is asked everything first, so if this raises, no handler has run.

        `held` is for an API where naming a loaded function again would cost its tokens again.
        """
        functions = await self._find([call.name for call in calls if call.name != SEARCH_NAME])
        loaded = [*self._options.get("loaded", ()), *(held or ())]
        answers: dict[int, Found | Result] = {}
        for position, call in enumerate(calls):
            if call.name == SEARCH_NAME:
                answers[position] = found = await self._search(call.arguments, loaded)
                loaded += found.names if held is not None else []
        for position, call in enumerate(calls):
            if position not in answers:
                function, arguments = functions.get(call.name), _parsed(call.arguments)
                if function:
                    arguments = original_input(function.entry, arguments, self._dialect)
                answers[position] = await self._run(function, call.name, arguments, "direct")
        return [answers[position] for position in range(len(calls))]

    async def _search(self, arguments: Any, loaded: list[str]) -> Found:
        call = {"type": SEARCH_CALL, "call_id": SEARCH_NAME, "arguments": arguments}
        output, _, note = await self._call(
            self._catalog.tool_search, call, **self._options | {"loaded": loaded}
        )
        return Found([entry["name"] for entry in unshadowed(output["tools"], ())], note)

    def _deferred(self, entries: list[Json]) -> list[Json]:
        functions = list(functions_of(entries))
        names = flat_names(function.path for function in functions)
        return [
            loads(function.definition) | {"name": names[function.path]}
            for function in functions
            if not function.eager and passes(function, names[function.path], self._shown)
        ]


class BlockingFlatCatalog(FlatCatalog, Blocking):
    pass


class AwaitingFlatCatalog(FlatCatalog, Awaiting):
    """A blocking catalog or handler runs in a thread."""


def unshadowed(definitions: Iterable[Json], taken: Collection[str]) -> list[Json]:
    """The search is a function here, so its name is taken too."""
    return discovery.unshadowed(definitions, {SEARCH_NAME, *taken})


def _parsed(arguments: Any) -> Any:
    """Text that is no JSON object stays as it is, for the dispatcher to refuse."""
    if isinstance(arguments, str):
        with suppress(ValueError):
            if isinstance(value := loads(arguments.encode()), dict):
                return value
    return {} if arguments is None else arguments
