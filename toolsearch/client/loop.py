"""The Responses loop: ask the model, answer its searches, run its calls, and ask again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, cast

from toolsearch.client.calling import Awaiting, Blocking, NeedsAsync, Runner, operation
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery, unshadowed
from toolsearch.client.dispatch import AsyncDispatcher, BaseDispatcher, Dispatcher, Source
from toolsearch.client.history import (
    FUNCTION_CALLS,
    SEARCH_CALL,
    Item,
    as_input,
    field,
    is_item,
    items_of,
    unanswered,
)
from toolsearch.client.model_link import OnEvent, Turn, forgot_previous, model_link
from toolsearch.client.options import Options, checked_options, filters_of, with_programs
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError

if TYPE_CHECKING:
    from openai import AsyncOpenAI, OpenAI
    from openai.types.responses import Response


class _Conversation(Runner):
    _dispatcher_class: ClassVar[type[BaseDispatcher]]

    def __init__(
        self,
        openai: "OpenAI | AsyncOpenAI",
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        options: Options | None = None,
        tools: Sequence[Item] = (),
        history: list[Any] | None = None,
        max_turns: int = 20,
        replay: bool | None = None,
        stream: bool = False,
        websocket: bool = False,
        on_event: OnEvent | None = None,
        **request: Any,
    ) -> None:
        """`request` goes into every model request: `model`, `instructions`, `store` and so on.

        `tools` are the application's own, declared after the catalog's. `history` is extended in place.
        `replay=False` sends only new items, with `previous_response_id`; it is the default for `websocket`.
        """
        if hasattr(openai, "__aenter__") != isinstance(self, Awaiting):
            raise NeedsAsync("Conversation takes an OpenAI client, and AsyncConversation an AsyncOpenAI.")
        if taken := request.keys() & {"input", "conversation"}:
            raise TypeError(
                f"The history is kept here, so {sorted(taken)} cannot be set: use history= and run()."
            )
        self.history: list[Any] = [] if history is None else history
        self._openai = openai
        self._catalog = catalog
        has_programs = any(tool["type"] == "programmatic_tool_calling" for tool in tools)
        self._options = with_programs(checked_options(options or {}), has_programs)
        self._own_tools = tools
        self._dispatcher = self._dispatcher_class(
            catalog, handlers, sources=sources, own_tools=tools, **filters_of(self._options)
        )
        self._max_turns = max_turns
        self._replay = not websocket if replay is None else replay
        self._stream = stream or on_event is not None
        self._websocket = websocket
        self._on_event = on_event
        self._request = request
        self._tools: list[Json] | None = None  # Fetched once, so that a publish cannot change the prefix.
        self._previous_id: str | None = None
        self._previous_items: list[Any] = []  # What that id stands for.

    @operation
    async def run(self, input: str | Iterable[Any] = ()) -> "Response":
        """Adds a user's message, or items, and returns the model's first response that asks for nothing.

        If it raises, `history` holds all that was said and done. Call `run()` with no input to go on:
        a call that has its result is not run again.
        """
        self.history += items_of([input] if is_item(input) else input)
        if self._tools is None:
            declared = await self._call(self._catalog.tools, **filters_of(self._options))
            taken = {tool.get("name") for tool in self._own_tools}
            self._tools = [*unshadowed(declared, taken), *self._own_tools]
        if self._request.get("store") is False:
            self._previous_id = None  # Only the last run's WebSocket knew it.
        await self._answer_calls()
        link = model_link(
            self._openai, stream=self._stream, websocket=self._websocket, on_event=self._on_event
        )
        async with link as turn:
            for _ in range(self._max_turns):
                response = await self._ask(turn)
                answered = await self._answer_calls()
                if not (answered or _program_goes_on(response)) or _waits_for_application(response):
                    return cast("Response", response)
        raise ToolsearchError(
            "turn_limit", f"The model was still working after {self._max_turns} turns. Call run() to go on."
        )

    async def _ask(self, turn: Turn) -> Any:
        body = self._request | {"tools": self._tools}
        known = len(self._previous_items)
        response = None
        # After an edit such as `prune`, the stored response no longer stands for this history.
        if self._previous_id and self.history[:known] == self._previous_items:
            news = [as_input(item) for item in self.history[known:]]
            try:
                response = await turn(body | {"input": news, "previous_response_id": self._previous_id})
            except Exception as error:
                if not forgot_previous(error):
                    raise
        if response is None:
            response = await turn(body | {"input": [as_input(item) for item in self.history]})
        self.history += map(as_input, response.output)
        if not self._replay and (self._websocket or self._request.get("store") is not False):
            self._previous_id, self._previous_items = response.id, self.history.copy()
        return response

    async def _answer_calls(self) -> bool:
        """Each result enters the history as soon as it exists, so no later failure can lose it."""
        waiting = unanswered(self.history)
        if searches := any(field(call, "type") == SEARCH_CALL for call in waiting):
            self._add(await self._call(self._catalog.answers, self.history, **self._options))
        calls = [call for call in waiting if field(call, "type") in FUNCTION_CALLS]
        for call in calls:
            self._add([await self._call(self._dispatcher.result, call)])
        return searches or bool(calls)

    def _add(self, outputs: list[Json]) -> None:
        """Outputs follow their calls, ahead of what the user has said since."""
        end = len(self.history)
        while end and field(self.history[end - 1], "role") in ("user", "developer", "system"):
            end -= 1
        self.history[end:end] = outputs


class Conversation(_Conversation, Blocking):
    """One conversation with a model that searches a catalog and calls what it finds."""

    _dispatcher_class = Dispatcher


class AsyncConversation(_Conversation, Awaiting):
    """`Conversation`, for `AsyncOpenAI`. Blocking handlers and catalogs run in a thread."""

    _dispatcher_class = AsyncDispatcher


def _program_goes_on(response: Any) -> bool:
    """A response can end with a program's output, before the model has said anything about it."""
    kinds = [item.type for item in response.output if item.type in ("program", "program_output", "message")]
    return bool(kinds) and kinds[-1] != "message"


def _waits_for_application(response: Any) -> bool:
    """Such as a `computer_call` or an approval: its answer comes as input to the next `run`."""
    others = (call for call in unanswered(response.output) if call.type not in (SEARCH_CALL, *FUNCTION_CALLS))
    return any(others) or any(item.type == "mcp_approval_request" for item in response.output)
