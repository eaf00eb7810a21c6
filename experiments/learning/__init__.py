"""The experiments that make stronger strategies: `train`, and `psro`, which trains many in turn.

`config.py` has the keys that both share, and `trials.py` what an optimizer is given and how
strategies are measured. There are two optimizers: CMA-ES for any class (`evolution.py`), and
gradient descent for the built-in networks (`gradient.py`, `soap.py`).
"""
