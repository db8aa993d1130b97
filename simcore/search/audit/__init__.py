"""Looking for design problems and bugs."""
