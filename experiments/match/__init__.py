"""A match: one table of strategies, which play each deal once from every seat.

`experiment` plays it and `result` reports it. `frames` makes rows of its rounds, which `records`
keeps in memory and `files` writes.
"""
