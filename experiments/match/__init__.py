"""A match: one table of strategies, which play each deal once from every seat.

`experiment` plays it and `result` reports it. `frames` and `records` give its rounds as data.
"""
