"""A sweep: one run for each combination of some config keys' values, and a table to compare them.

Any kind of experiment can be swept. `config.py` expands the config into its runs, `experiment.py`
plays and compares them, and `figures.py` draws the comparison.
"""
