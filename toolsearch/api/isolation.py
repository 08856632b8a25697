"""Runs heavy Python in a process of its own. In a thread it would take turns with every search."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from toolsearch.errors import ToolsearchError

T = TypeVar("T")


def in_own_process(work: Callable[[], T]) -> T:
    """`work` and its result are pickled. Its memory goes back to the system when it ends."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl+C lets requests finish.
    ) as child:
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            pickle.dump(work, child.stdin)
            child.stdin.flush()
        try:
            outcome: T | Exception = pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            message = "The work was stopped, perhaps for lack of memory. Nothing is half written; try again."
            raise ToolsearchError("overloaded", message) from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _end_with_parent() -> None:
    """A write that outlived a killed server could land on top of a later one."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    given = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        result = given()
    except Exception as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # Freeing a large catalog object by object takes a while.
