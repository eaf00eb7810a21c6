"""A tournament that plays until its answer is certified, and only where that is in doubt."""
