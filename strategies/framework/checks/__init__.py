"""Checks of a user's strategy, so that a mistake gives a message and never a wrong result.

Playing a deal once for many strategies, reusing stored counts and replaying a round all rely on a
strategy being a pure function of its parameters and the *view*, which is what its player may know.

`purity.py` refuses what can be seen to break that without playing, with the help of `units.py` and
`set_order.py`. `contract.py` tries a strategy on sample positions, where it also compares compiled
with interpreted play. A bot need not be pure, so it is only tried to see whether it repeats itself.
`misnamed.py` only warns, of methods and defaults that would silently have no effect.
"""
