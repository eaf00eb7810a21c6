"""Export a result for another program: its table for LaTeX, or its game for Gambit."""
