"""The game of Uno: its cards, rules and state, what players see, and the loops that play it.

The engine does no input or output and knows no strategy. Start with `game.py`, which holds the
rules, and `state.py`, which holds the record that they change.

Three words recur. A *table* is the whole state of one game. A *deal* is a game's number, which with
the seed fixes all of its luck. A *kernel* is a function that numba compiles.
"""
