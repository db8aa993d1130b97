"""The schemas of a scenario. All that could upset the engine is refused here."""
