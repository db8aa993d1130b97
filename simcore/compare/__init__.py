"""How two runs differ, how much it matters, and which edit is to blame."""
