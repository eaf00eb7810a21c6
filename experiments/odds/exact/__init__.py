"""The odds that have a formula, and need no play."""
