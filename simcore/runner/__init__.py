"""The engine joined to the recorder."""
