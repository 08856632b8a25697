"""The rules, by subject. Importing a module registers its rules."""

from toolsearch.lint.rules import catalog, entries, schemas, storage, strict

__all__ = ["catalog", "entries", "schemas", "storage", "strict"]
