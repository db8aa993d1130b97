"""What every search shares: the budget that runs its trials, the reducer and the climber."""
