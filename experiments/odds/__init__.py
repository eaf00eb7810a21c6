"""Exact odds of drawing cards, and whether a poor shuffle changes them.

`draws.py` and `blind.py` answer two questions by formula, and load no compiled code. The experiment
`draw-odds` (`experiment.py`) sets the first beside a simulation, and runs the study of shuffles in
`simulation.py`.
"""
