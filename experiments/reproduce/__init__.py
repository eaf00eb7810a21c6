"""The experiment behind `unolab reproduce`: published figures beside fresh measurements.

A *claim* is one group of published figures. `claims/` has a function for each, and `claim.py` the
types that those take and return. `experiment.py` runs the chosen ones and judges them together.
"""
