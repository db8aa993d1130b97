"""The command line: each command parses, calls the library and prints. It has no Python API."""
