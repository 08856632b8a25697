"""The rules, by subject. Importing a module registers its rules."""

from toolsearch.lint.rules import advice, catalog, entries, safety, schemas, storage, strict, vendors

__all__ = ["advice", "catalog", "entries", "safety", "schemas", "storage", "strict", "vendors"]
