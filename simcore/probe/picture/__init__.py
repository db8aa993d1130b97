"""Reports what the player sees and hears. `messages` says how."""
