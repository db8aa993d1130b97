"""Pure functions on points and shapes, giving the same bits on every machine."""
