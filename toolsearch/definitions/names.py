"""Paths, and the flat names that stand for them where there are no namespaces."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

from toolsearch.definitions.limits import MAX_NAME_CHARS

NAME = re.compile(rf"[A-Za-z0-9_-]{{1,{MAX_NAME_CHARS}}}")  # Of a namespace or a function.
_HASH_CHARS = 8


def join_path(namespace: str | None, name: str) -> str:
    """Also the path of a model's call: a top-level deferred function is called with its own name twice."""
    return name if not namespace or namespace == name else f"{namespace}.{name}"


def split_path(path: str) -> tuple[str | None, str]:
    namespace, _, name = path.rpartition(".")
    return namespace or None, name


def with_hash(name: str, identity: str) -> str:
    """`name`, cut as needed, with a suffix that depends on `identity` alone."""
    suffix = hashlib.sha256(identity.encode()).hexdigest()[:_HASH_CHARS]
    return f"{name[: MAX_NAME_CHARS - _HASH_CHARS - 1]}_{suffix}"


def flat_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's unique flat name: `namespace__name`, with a hash where that is too long or taken."""
    plain = {path: path.replace(".", "__") for path in paths}
    uses = Counter([*plain.values(), *{path.partition(".")[0] for path in plain if "." in path}])
    taken = set(uses)
    for path in sorted(p for p, name in plain.items() if len(name) > MAX_NAME_CHARS or uses[name] > 1):
        if "." in path:
            name = with_hash(plain[path], path)
            while name in taken:
                name = with_hash(plain[path], name)
            taken.add(name)
            plain[path] = name
    return plain
