"""Maps from Tiled, as XML or JSON."""
