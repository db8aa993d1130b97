"""Showing runs: the page, the report of failures, and pictures. docs/viewer.md describes them."""
