"""A result as a file for another program: LaTeX, or Gambit."""
