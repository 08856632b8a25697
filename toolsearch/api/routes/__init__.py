"""Handlers parse, call `catalog` or a snapshot, and return. Their docstrings go in the OpenAPI document."""
