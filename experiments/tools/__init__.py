"""Tools that answer a question at once and store nothing, unlike the experiments.

`replay` shows a deal, `check` tests a strategy, `advice` weighs the moves of a position, `mistakes`
finds a person's costliest ones, `solve` ranks any table of match-ups, and `game` lets a program
move a table by hand.
"""
