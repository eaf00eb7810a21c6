"""`unolab advise` and the hints of `unolab play`: each option's chance of winning in a position.

`position.py` turns what a person types into a view. `advice.py` plays every option of a view to
the end of the round, on sampled deals, and words the answer.
"""
