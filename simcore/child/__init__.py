"""Child processes that never outlive their owner: games, trace commands and workers."""
