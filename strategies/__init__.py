"""The built-in strategies. The catalog imports every file and folder here, so each is found.

A simple strategy is one file, written as a user would write it, and is meant to be copied. Its line
`__built_in__` marks it as unolab's own; a copy under another name is checked like any plug-in.
`learned`, `expert`, `search` and `policy.py` stand on the neural network in `networks/`.
`framework/` has what all strategies need: the base class, the names, the compiler and the checks.
"""
