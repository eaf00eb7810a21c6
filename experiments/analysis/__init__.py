"""The mathematics of results: intervals, equilibria, ratings, evolution, and when to stop.

Everything here works on arrays of counts or win rates. It reads no config and no file, and plays
no game, so tests can feed it simulated games whose true payoffs are known. Read `intervals.py` and
`sample.py` first, since the others build on them.
"""
