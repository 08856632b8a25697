"""`toolsearch serve`."""

import os
import signal
import tempfile
import threading
from contextlib import ExitStack
from typing import Annotated

import typer

_DATABASE = "TOOLSEARCH_DATABASE_URL"


def serve(
    db: Annotated[str | None, typer.Option(metavar="URL", help=f"The database; or set {_DATABASE}.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes a free one.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Processes that serve requests.")] = 1,
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Publish a demo catalog, in a throwaway database unless one is given."),
    ] = False,
) -> None:
    """Run the server."""
    from toolsearch.api import bootstrap, startup

    def listening(url: str, new_root_key: str | None) -> None:
        if new_root_key:
            print(
                f"Root key (shown only now; `toolsearch keys reset-root` replaces it): {new_root_key}",
                flush=True,
            )
        print(f"Serving on {url}, with the console at {url}/console/", flush=True)
        if demo:
            from toolsearch.cli.demo import run_demo

            threading.Thread(target=run_demo, args=(url, bootstrap.make_demo_key()), daemon=True).start()
        elif new_root_key:
            print(
                f"Next: export TOOLSEARCH_URL={url} TOOLSEARCH_KEY=<root key>; toolsearch tenants create NAME",
                flush=True,
            )

    def stop(*_: object) -> None:
        """Runs on a signal during the start, or once the server has finished its requests after one."""
        stack.close()
        os._exit(0)  # An exception would be lost if the signal came during a finalizer.

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        if demo and not db and not os.environ.get(_DATABASE):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="toolsearch-demo-"))
            db = f"sqlite:///{folder}/demo.db"
        if db:
            os.environ[_DATABASE] = db  # Workers read their settings from the environment.
        startup.serve(host, port, workers, listening)
