"""Runs in the peers' environment. Reads sets as JSON on stdin, and writes each peer's first paths for each goal."""

import asyncio
import json
import os
import sys
from functools import cache

os.environ |= {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}

DEPTH = 10

Members = list[tuple[str, dict]]  # Each function's namespace, or "", and its entry.


def tools_of(members: Members) -> list[tuple[str, str, dict]]:
    """Neither Ratel nor FastMCP takes a namespace, so it goes into the name."""
    return [
        (
            f"{namespace}__{entry['name']}" if namespace else entry["name"],
            entry.get("description") or "",
            entry["parameters"],
        )
        for namespace, entry in members
    ]


async def plain_stack(members: Members, goals: list[str]) -> list[list[int]]:
    from benchmarks.plain_stack import PlainStack, text_of

    stack = PlainStack([text_of(*member) for member in members], _small_model())
    return [stack.rank(goal, DEPTH) for goal in goals]


async def fastmcp(members: Members, goals: list[str]) -> list[list[int]]:
    from fastmcp import Client, FastMCP
    from fastmcp.server.transforms.search import BM25SearchTransform
    from fastmcp.tools import Tool

    server, positions = FastMCP("peer"), {}
    for position, (name, description, schema) in enumerate(tools_of(members)):
        server.add_tool(Tool(name=name, description=description, parameters=schema))
        positions[name] = position
    server.add_transform(BM25SearchTransform(max_results=DEPTH))
    async with Client(server) as client:
        results = [await client.call_tool("search_tools", {"query": goal}) for goal in goals]
    return [[positions[hit["name"]] for hit in result.structured_content["result"]] for result in results]


async def ratel(members: Members, goals: list[str]) -> list[list[int]]:
    from ratel_ai import ExecutableTool, ToolCatalog

    catalog, tools = ToolCatalog(), tools_of(members)
    await catalog.register(
        ExecutableTool(
            id=name, name=name, description=description, input_schema=schema, execute=lambda _: None
        )
        for name, description, schema in tools
    )
    positions = {name: position for position, (name, _, _) in enumerate(tools)}
    return [[positions[hit.tool_id] for hit in catalog.search(goal, DEPTH)] for goal in goals]


@cache
def _small_model():
    from benchmarks.plain_stack import load_model

    return load_model("fast")


PEERS = {"Plain stack": plain_stack, "FastMCP": fastmcp, "Ratel BM25": ratel}

if __name__ == "__main__":
    sets = json.load(sys.stdin)
    json.dump({peer: [asyncio.run(rank(*own)) for own in sets] for peer, rank in PEERS.items()}, sys.stdout)
