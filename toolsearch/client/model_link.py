"""One turn with the Responses API, through the `openai` SDK: plain, streamed or over a WebSocket."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from toolsearch.client.calling import settled
from toolsearch.client.history import field
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError

Turn = Callable[[Json], Awaitable[Any]]
OnEvent = Callable[[Any], object]


@asynccontextmanager
async def model_link(
    openai: Any, *, stream: bool, websocket: bool, on_event: OnEvent | None
) -> AsyncIterator[Turn]:
    """Yields a function from a request's body to its finished response."""
    if not websocket:
        yield partial(_streamed, openai, on_event) if stream else partial(_plain, openai)
        return
    async with AsyncExitStack() as stack:
        connection = await _enter(stack, openai.responses.connect())

        async def turn(body: Json) -> Any:
            await settled(connection.send({"type": "response.create", **body}))
            return await _finished(connection.recv, on_event)

        yield turn


def forgot_previous(error: Exception) -> bool:
    """Whether the API no longer knows `previous_response_id`."""
    code = error.details.get("cause") if isinstance(error, ToolsearchError) else getattr(error, "code", None)
    return code == "previous_response_not_found"


async def _plain(openai: Any, body: Json) -> Any:
    return _checked(await settled(openai.responses.create(**body)))


async def _streamed(openai: Any, on_event: OnEvent | None, body: Json) -> Any:
    async with AsyncExitStack() as stack:
        events = await _enter(stack, await settled(openai.responses.create(**body, stream=True)))
        receive = partial(anext if hasattr(events, "__anext__") else next, events, None)
        return await _finished(receive, on_event)


async def _enter(stack: AsyncExitStack, manager: Any) -> Any:
    if hasattr(manager, "__aenter__"):
        return await stack.enter_async_context(manager)
    return stack.enter_context(manager)


async def _finished(receive: Callable[[], Any], on_event: OnEvent | None) -> Any:
    """Only finished items count: a search is first announced with empty arguments."""
    items = []
    while (event := await settled(receive())) is not None:
        if on_event:
            await settled(on_event(event))
        match event.type:
            case "response.output_item.done":
                items.append(event.item)
            case "response.completed" | "response.incomplete" | "response.failed":
                event.response.output = event.response.output or items  # Some providers do not repeat them.
                return _checked(event.response)
            case "error":
                raise _failure(field(event, "error") or event)
    raise ToolsearchError("model_failed", "The model's stream ended before its response did.")


def _checked(response: Any) -> Any:
    if response.status not in (None, "completed", "incomplete"):
        raise _failure(response.error or {"message": f"The response is {response.status}."})
    return response


def _failure(error: Any) -> ToolsearchError:
    message = f"The model API failed: {field(error, 'message')}"
    return ToolsearchError("model_failed", message, cause=field(error, "code"))
