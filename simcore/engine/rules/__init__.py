"""What is decided after the bodies have moved: contacts, conditions and the level's rules."""
