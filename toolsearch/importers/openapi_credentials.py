"""Telling credentials from data. Many documents declare a key as an ordinary parameter or field."""

import re
from collections.abc import Iterator
from typing import Any

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.schema import children, properties_of, types_of
from toolsearch.definitions.values import mapping

_CREDENTIAL = re.compile(
    r"x?((\w*api|access|\w*consumer|secret|\w*subscription)key|(\w*api|\w*access|\w*auth|bearer|bot"
    r"|\w*csrf|id|private|refresh|\w*security|session|xsrf)tokens?|(api|app|client|consumer|\w*token)secret"
    r"|secretaccesskey|oauthsignature|authorization|jwt)"
)
_HEADER_CREDENTIAL = re.compile(
    r"\w*(token|secret|password|auth|credentials?|signature"
    r"|(access|admin|app|application|auth|client|developer|functions|license|master|private|secret|system)key)"
)
_OF_ANY_MEMBER = ("items", "prefixItems", "additionalProperties", "patternProperties")
_PAGING = re.compile(r"(?i)pag(e|ing|inat)|cursor|continu|next|sync|idempoten")
_LINK = re.compile(r"https?://\S+")
_OF_THE_CALLER = re.compile(r"(?i)\b(o?auth|api|access|bearer|bot|credential|secret|security|session|your)")
_AUTHENTICATING = re.compile(
    r"(?i)\b(authenticat|authoriz|oauth|bearer|auth token|access token|api (key|token))"
)


def is_credential(name: str, place: str, schema: Any) -> bool:
    """For a parameter, or a field of the body itself."""
    name, schema = _squashed(name), mapping(schema)
    if "boolean" in types_of(schema):
        return False
    if place == "path":  # There it mostly names the thing that is acted on.
        return name != "authorization" and bool(_CREDENTIAL.fullmatch(name))
    if _CREDENTIAL.fullmatch(name):
        return True
    if place == "header":
        return bool(_HEADER_CREDENTIAL.fullmatch(name)) and not _PAGING.search(name)
    description = _LINK.sub("", str(schema.get("description", "")))
    if name in ("token", "appkey") and place == "query" and not _PAGING.search(description):
        return not description or bool(_OF_THE_CALLER.search(description))
    return name in ("token", "key", "secret", "auth") and bool(_AUTHENTICATING.search(description))


def is_nested_credential(name: str, schema: Any) -> bool:
    """Deeper down most things are data, so it takes both the name and a value that can be text."""
    if not _CREDENTIAL.fullmatch(_squashed(name)):
        return False
    return "string" in (types_of(mapping(schema)) or ["string"]) and not properties_of(mapping(schema))


def withheld_in(schema: Any, definitions: Json, withheld: dict[int, list[str]]) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each credential taken out of a value; `*` is any item or key.

    `withheld` has their names by the `id` of the `properties` that held them, and `definitions` is by `$ref`.
    """
    pending: list[tuple[Json, tuple[str, ...]]] = [(mapping(schema), ())]
    seen = set()
    for node, keys in pending:  # It grows as we go.
        yield from ((*keys, name) for name in withheld.get(id(node.get("properties")), ()))
        if isinstance(reference := node.get("$ref"), str) and reference not in seen:
            seen.add(reference)
            pending.append((mapping(definitions.get(reference)), keys))
        for (keyword, *rest), part in children(node):
            inside = ("*",) if keyword in _OF_ANY_MEMBER else ()
            pending.append((part, keys + ((str(rest[0]),) if keyword == "properties" else inside)))


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
