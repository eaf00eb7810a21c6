"""Four experiments on how long a round lasts, and the theory that they are held against.

`lengths.py` measures ordinary rounds, `large_hands.py` rounds with enormous hands, `endgame.py`
the last phase of those, and `shortest/` the fewest turns that a deal allows. `grid.py` and
`rows.py` have what their configs and their results share.

N is the number of players, M the size of a starting hand, and T the turns in a round. "The paper"
is Gaur, *How long is a game of Uno?* (arXiv:2610.14076).
"""
