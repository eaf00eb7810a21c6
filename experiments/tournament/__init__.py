"""Who beats whom: every strategy plays every other, on shared deals.

A tournament's result is an *analysis* that holds a *source of counts*. The source says how the
rounds were played, and gives win rates with their intervals:

    fixed.py     FixedCounts     every cell of the matrix has the same number of rounds
    settled.py   SettledCounts   `until_settled`: cells have as many as the answer needs
    seatings.py  SeatingCounts   `tables: all`: every way to seat the strategies is played

The analysis depends on how many sides compete, and says what the win rates mean:

    two_players.py   TwoPlayerResult   the equilibrium of a zero-sum game
    many_players.py  ManyPlayerResult  the strategies that no lone player gains by leaving
    all_tables.py    AllTablesResult   also the equilibrium over mixed tables

`result.py` has what all three share, and `experiment.py` chooses the source and the analysis from
the config. Each source's file also plays its rounds, except that `settling.py` plays those that
`settled.py` reads.
"""
