"""Entries made from a document, each with the place it came from."""

from dataclasses import dataclass, field
from typing import Any

from toolsearch.definitions.files import Document
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.pointers import found_at
from toolsearch.definitions.text import shortened
from toolsearch.importers.naming import derived_description, derived_namespace, label_from

# A server's instructions can run to pages, and a namespace's description is sent with every answer.
_DERIVED_DESCRIPTION_CHARS = 500


@dataclass
class Translated:
    document: Document
    label: str  # The source's name in `x-toolsearch.source`.
    namespace: str | None = None  # The one that the user chose.
    kind: str | None = None  # The `type` of the sources that it lists in full: mcp or http.
    entries: Any = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was left out or renamed.
    origins: dict[str, str] = field(default_factory=dict)  # From a place in `entries` to one in the document.
    derived: dict[str, int] = field(default_factory=dict)  # Where each namespace that we named is.
    reasons: dict[str, str] = field(default_factory=dict)  # By place: what an error there really means.
    descriptions: dict[str | None, str] = field(default_factory=dict)

    def origin(self, pointer: str) -> str:
        """The place in the document of a finding's pointer, or the nearest one around it that exists."""
        known = pointer = pointer.removeprefix("/tools")
        while known and known not in self.origins:
            known = known.rpartition("/")[0]
        place = self.origins.get(known, "") + pointer[len(known) :]
        while place and found_at(self.document.value, place) is None:
            place = place.rpartition("/")[0]
        return place

    def place(self, pointer: str) -> str:
        line, column = self.document.locate(self.origin(pointer))
        return f"{self.document.name}:{line}:{column}"

    def describe(self, group: str | None, description: Any) -> None:
        """Of a tag, or with None of the source itself."""
        if isinstance(description, str) and description.strip():
            self.descriptions[group] = shortened(description.strip(), _DERIVED_DESCRIPTION_CHARS)

    def add(self, entry: Any, origins: dict[str, str]) -> None:
        self._note_origins(f"/{len(self.entries)}", origins)
        self.entries.append(entry)

    def add_member(self, group: str | None, entry: Json, origins: dict[str, str]) -> None:
        """Into the namespace that stands for a tag or, with None, for the source."""
        group = None if self.namespace else group
        name = self.namespace or derived_namespace(group or self.label, entry.get("name"))
        if name not in self.derived:
            if not self.namespace and name != (plain := label_from(group or self.label)):
                self.notes.append(f"The namespace {plain} is reserved or a function's name; used {name}.")
            self.derived[name] = len(self.entries)
            description = self.descriptions.get(group) or derived_description(group or self.label)
            self.add({"type": "namespace", "name": name, "description": description, "tools": []}, {})
            self.origins[f"/{self.derived[name]}"] = origins[""].rpartition("/")[0]
        members = self.entries[self.derived[name]]["tools"]
        self._note_origins(f"/{self.derived[name]}/tools/{len(members)}", origins)
        members.append(entry)

    def _note_origins(self, prefix: str, origins: dict[str, str]) -> None:
        self.origins.update((prefix + inner, place) for inner, place in origins.items())
