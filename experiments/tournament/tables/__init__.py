"""`tables: all`: a tournament of every seating, and what only that can tell."""
