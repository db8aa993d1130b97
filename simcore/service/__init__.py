"""The HTTP service, and live play. docs/service.md and docs/viewer.md describe them."""
