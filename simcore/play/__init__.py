"""Live play in the browser. docs/viewer.md describes it."""
