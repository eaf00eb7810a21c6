"""The plumbing of numba, which says nothing about Uno."""
