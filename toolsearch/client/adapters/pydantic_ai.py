"""pydantic-ai, with any of its models.

Its own `ToolSearch` declares every deferred function in each request. Here a function joins the toolset only
once it is found, and pydantic-ai adds such a newcomer at the end of the context where the provider allows.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from pydantic_ai import BinaryContent, ImageUrl, RunContext, ToolDefinition
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage, ToolReturnPart
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset, ToolsetTool
from pydantic_core import SchemaValidator, core_schema

from toolsearch.client.adapters.content import Image, pieces
from toolsearch.client.adapters.flat import SEARCH_NAME, AwaitingFlatCatalog, Call, Found, Loaded, names_in
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery
from toolsearch.client.dispatch import Source
from toolsearch.client.options import Options
from toolsearch.definitions.jsontext import Json
from toolsearch.importers.exports import to_anthropic

_ANY_OBJECT = SchemaValidator(core_schema.dict_schema())  # The dispatcher checks the rest.


class CatalogToolset(AbstractToolset[Any]):
    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        max_tools: int = 100,
        **options: Unpack[Options],
    ) -> None:
        """`max_tools` counts the agent's functions too. It leaves other toolsets room within Chat's 128."""
        # The provider is unknown, and what Anthropic takes suits the others too.
        self._flat = AwaitingFlatCatalog(catalog, handlers, sources, "anthropic", **options)
        self._max_tools = max_tools

    @property
    def id(self) -> str:
        return SEARCH_NAME

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        declared, found = await self._flat.offered(_loaded(ctx.messages), _own_names(ctx), self._max_tools)
        return {
            definition["name"]: ToolsetTool(
                toolset=self,
                tool_def=_tool_definition(definition),
                max_retries=ctx.max_retries,
                args_validator=_ANY_OBJECT,
            )
            for definition in declared + found
        }

    async def call_tool(
        self, name: str, tool_args: Json, ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        [answer] = await self._flat.answer([Call(ctx.tool_call_id or "", name, tool_args)])
        if isinstance(answer, Found):
            return answer.text
        if not isinstance(answer.output, str):
            return [*map(_content, pieces(answer.output))]
        if answer.failed:
            raise ToolFailed(answer.output)
        return answer.output


def _own_names(ctx: RunContext[Any]) -> list[str]:
    """pydantic-ai raises on two tools of one name, which a search would bring about in mid-conversation."""
    toolsets = ctx.agent.toolsets if ctx.agent else ()
    return [name for toolset in toolsets if isinstance(toolset, FunctionToolset) for name in toolset.tools]


def _loaded(messages: Sequence[ModelMessage]) -> Loaded:
    loaded = Loaded()
    for part in (part for message in messages for part in message.parts if isinstance(part, ToolReturnPart)):
        if part.tool_name == SEARCH_NAME:
            loaded.found(names_in(part.content))
        else:
            loaded.called(part.tool_name)
    return loaded


def _tool_definition(definition: Json) -> ToolDefinition:
    tool = to_anthropic(definition)
    return ToolDefinition(
        name=tool["name"],
        description=tool.get("description"),
        parameters_json_schema=tool["input_schema"],
        strict=False,
    )


def _content(piece: str | Image) -> str | BinaryContent | ImageUrl:
    if isinstance(piece, str):
        return piece
    return BinaryContent.from_data_uri(piece.url) if piece.inline else ImageUrl(piece.url)
