"""Mathematics on matrices and tallies, with no config and no files."""
