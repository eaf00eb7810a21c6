"""The experiment `shortest`: the fewest turns in which a deal can end.

`solver.py` searches for them, `bounds.py` prunes that search, and `constructions.py` builds the
extreme rounds by hand. `experiment.py` runs these and reports on them.
"""
