"""Answers a model's `tool_search_call` with the few functions it needs."""
