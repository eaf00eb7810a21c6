"""From a file to cells, from cells to a table, and from a table to win rates."""
