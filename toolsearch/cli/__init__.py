"""The `toolsearch` command."""
