"""Lets code be written once, as coroutines, for blocking and asyncio callers alike.

A blocking object only awaits things that never suspend, so its coroutines run with no event loop.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

P = ParamSpec("P")
R = TypeVar("R")


class NeedsAsync(TypeError):
    """Blocking and asynchronous parts were mixed."""


def finish(coroutine: Coroutine[Any, Any, R]) -> R:
    """The result of a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: R = done.value
        return result
    coroutine.close()
    raise NeedsAsync("A blocking call was given an asynchronous object; use the Async class instead.")


class Blocking:
    """Its operations return their results."""


class Awaiting:
    """Its operations are awaited."""


class operation(Generic[P, R]):
    """Makes an `async def` a plain method on a `Blocking` object, and leaves it as it is on others."""

    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]) -> None:
        @wraps(method)
        def blocking(instance: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
            return finish(method(instance, *args, **kwargs))

        self._awaiting = method
        self._blocking = blocking

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, instance: Any, owner: type) -> Callable[..., Any]: ...
    def __get__(self, instance: object, owner: type) -> Callable[..., Any]:
        method: Callable[..., Any] = self._blocking if issubclass(owner, Blocking) else self._awaiting
        return method if instance is None else MethodType(method, instance)


class Runner:
    """Calls what the application supplied, in the way that suits its own kind."""

    async def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(self, Blocking):
            result = function(*args, **kwargs)
            if inspect.iscoroutine(result):
                result.close()
                raise NeedsAsync(f"{result.__qualname__} is async: use AsyncConversation or AsyncDispatcher.")
            return result
        if inspect.iscoroutinefunction(function):
            return await function(*args, **kwargs)
        import asyncio

        async def call() -> Any:  # A coroutine wraps a stray StopIteration, which would hang the future.
            return function(*args, **kwargs)

        return await settled(await asyncio.to_thread(lambda: finish(call())))


async def settled(value: R | Awaitable[R]) -> R:
    return await value if inspect.isawaitable(value) else value
