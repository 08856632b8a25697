"""Catalog entries, wire items and the files that hold them: what every other package builds on."""
