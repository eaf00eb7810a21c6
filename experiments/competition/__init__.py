"""A tournament among the files of a folder, any of which may be broken.

An *entry* is a Python file with one strategy, and a *house player* is a strategy that the organizer
adds. Both are *entrants*. A *pairing* is two of them, or one among its own copies. Each pairing is
played in a fresh process and has a tally of its own. So an entry can spoil only its own cells, and
those can be dropped without a trace.

    config.py      the keys
    experiment.py  finds the entrants, has what is missing played, and says who is disqualified
    referee.py     the process that starts the pairings' processes, times them and ends them
    pairing.py     what one of those does
    result.py      joins the tallies into an ordinary tournament's, and ranks the entrants

This guards against mistakes, and is no sandbox. An entry runs with the organizer's rights.
"""
