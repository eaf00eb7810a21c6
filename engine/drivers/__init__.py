"""The *drivers*: loops that play the one state machine of `game.py` in different ways.

deciders.py    how a driver asks a strategy
single.py      plays a table at a time; `recording.py`, `positions.py` and `in_step.py` use it
tree.py        plays a deal for many strategies at once, with the kernel in `lines.py`
manual.py      lets Python make the moves
rollouts.py    plays each of a player's options out, on samples of the hidden cards
chance.py      lets the caller choose the random cards too, for the next two
walker.py      visits every node of a small game
resampling.py  finds other hidden cards for a game's whole past
"""
