"""What a report says of a payoff matrix, whether it was played or given."""
