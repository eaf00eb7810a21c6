"""The experiment behind `unolab reproduce`: published figures beside fresh measurements.

A *claim* is one group of published figures. `claims/` has a function for each, `claim.py` what
those are written with, and `experiment.py` runs the chosen ones and judges them together.
"""
