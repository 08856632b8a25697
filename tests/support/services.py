"""A real MCP server and a real OpenAPI service to import and call, on loopback.

with serving(pantry_server().streamable_http_app()) as url: ...   # MCP at f"{url}/mcp"
with serving(library_app()) as url: ...                           # the document at f"{url}/openapi.json"
mcp.Client(pantry_server())                                       # in process
PANTRY_COMMAND                                                    # over stdio
"""

import os
import socket
import sys
import threading
import time
from contextlib import contextmanager
from typing import Annotated

import mcp_types as types
import uvicorn
from mcp.server import MCPServer, Server
from mcp.server.mcpserver.exceptions import ToolError

PANTRY_COMMAND = [sys.executable, __file__]
LIBRARY_KEY = "library-key-7f3a9c"


@contextmanager
def serving(app):
    """Runs an ASGI app in a thread, and yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            assert thread.is_alive(), "The service did not start."
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def pantry_server():
    """Tools: `stock.count` (read-only; its dot forces a rename), `add_item` and `use_item`."""
    instructions = f"What is in the kitchen pantry. {os.environ.get('PANTRY_NOTE', '')}".strip()
    server = MCPServer("pantry", instructions=instructions, log_level="CRITICAL")
    stock = {"rice": 3}

    @server.tool(name="stock.count", annotations=types.ToolAnnotations(read_only_hint=True))
    def count(item: str) -> int:
        """Count how many of an item are in the pantry."""
        return stock.get(item, 0)

    @server.tool()
    def add_item(item: str, quantity: int = 1) -> str:
        """Put groceries on the pantry shelf."""
        stock[item] = stock.get(item, 0) + quantity
        return f"{stock[item]} {item} in stock"

    @server.tool()
    def use_item(item: str) -> str:
        """Take one of an item out of the pantry for cooking."""
        if not stock.get(item):
            raise ToolError(f"There is no {item} left.")
        stock[item] -= 1
        return f"{stock[item]} {item} in stock"

    return server


def paged_server(tools, page_size=2):
    """Lists `tools`, given as on the wire, a page at a time."""

    async def list_tools(context, params):
        start = int(params.cursor) if params and params.cursor else 0
        end = start + page_size
        page = [types.Tool.model_validate(tool) for tool in tools[start:end]]
        return types.ListToolsResult(tools=page, next_cursor=str(end) if end < len(tools) else None)

    return Server("paged", on_list_tools=list_tools)


def library_app():
    """Operations: `books.list_books`, `books.get_book`, `books.add_book` and `loans.lend_book`.

    Each wants the header `X-API-Key: LIBRARY_KEY`. Book 1 is "Dune".
    """
    from fastapi import Depends, FastAPI, Form, HTTPException, Query
    from fastapi.security import APIKeyHeader
    from pydantic import BaseModel

    def authorize(key: Annotated[str, Depends(APIKeyHeader(name="X-API-Key"))]):
        if key != LIBRARY_KEY:
            raise HTTPException(401, "Wrong key.")

    class Book(BaseModel):
        title: str
        genres: list[str] = []

    app = FastAPI(
        title="Library",
        openapi_tags=[{"name": "books", "description": "The books on the shelves."}],
        dependencies=[Depends(authorize)],
        generate_unique_id_function=lambda route: route.name,
    )
    books = {1: {"id": 1, "title": "Dune", "genres": ["science fiction"]}}

    @app.get("/books", tags=["books"])
    def list_books(genre: Annotated[list[str] | None, Query()] = None):
        """List the library's books, of any of the given genres."""
        return [book for book in books.values() if not genre or set(genre) & set(book["genres"])]

    @app.get("/books/{book_id}", tags=["books"])
    def get_book(book_id: int):
        """Look up one book by its number."""
        if book_id not in books:
            raise HTTPException(404, "No such book.")
        return books[book_id]

    @app.post("/books", tags=["books"], status_code=201)
    def add_book(book: Book):
        """Add a new book to the library."""
        books[len(books) + 1] = {"id": len(books) + 1, **book.model_dump()}
        return books[len(books)]

    @app.post("/books/{book_id}/loans", tags=["loans"])
    def lend_book(book_id: int, reader: Annotated[str, Form()]):
        """Lend a book to a reader."""
        return {"title": get_book(book_id)["title"], "reader": reader}

    return app


if __name__ == "__main__":
    pantry_server().run()
