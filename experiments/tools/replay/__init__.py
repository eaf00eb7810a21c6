"""One round, turn by turn, with the reasons for each choice."""
