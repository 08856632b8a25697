"""Calls an MCP server and an OpenAPI service with no handler for any one function.

    toolsearch import $MCP_URL $SERVICE_URL/openapi.json -o imported.json
    python examples/imported_tools.py imported.json "How much rice is left? And what is book 1?"

Needs MCP_URL, SERVICE_URL, SERVICE_KEY and OPENAI_API_KEY. The credentials stay in this program.
"""

import asyncio
import os
import sys

import httpx2
import mcp
from openai import AsyncOpenAI

from toolsearch import AsyncConversation, LocalCatalog, http_handler, mcp_handler


async def main(catalog, question):
    credentials = {"X-API-Key": os.environ["SERVICE_KEY"]}
    async with (
        AsyncOpenAI() as openai,
        mcp.Client(os.environ["MCP_URL"]) as session,
        httpx2.AsyncClient(base_url=os.environ["SERVICE_URL"], headers=credentials) as service,
    ):
        sources = [mcp_handler(session), http_handler(service)]
        chat = AsyncConversation(openai, catalog, sources=sources, model="gpt-5.4")
        print((await chat.run(question)).output_text)


asyncio.run(main(LocalCatalog(sys.argv[1]), sys.argv[2]))
