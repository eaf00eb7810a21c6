"""The *drivers*: loops that play the one state machine of `game.py` in different ways.

`single.py` plays a table at a time, and `tree.py` plays a deal for many strategies at once. Both
ask strategies through `deciders.py`. `recording.py`, `positions.py` and `in_step.py` build on the
single table's loop, and `manual.py` lets Python make the moves. `chance.py` lets a caller choose
the random cards too, and `walker.py` uses that to visit a whole game tree, as `resampling.py`
does to find other pasts. `rollouts.py` plays a player's options out.
"""
