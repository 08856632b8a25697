"""One set of rules for CI and for registration."""

from toolsearch.lint.checker import check, check_entry, refuse_errors, require_valid
from toolsearch.lint.findings import Finding
from toolsearch.lint.sources import load_entries, load_functions

__all__ = [
    "Finding",
    "check",
    "check_entry",
    "load_entries",
    "load_functions",
    "refuse_errors",
    "require_valid",
]
