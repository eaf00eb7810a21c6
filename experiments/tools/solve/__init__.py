"""`unolab solve`: the equilibrium and rankings of any table of two-player results.

`run.py` is the entry. A source becomes lines of text (`cells.py`), the lines become a table of
numbers, and the numbers become win rates (`rates.py`). If the table has counts of games,
`counts.py` says how sure the answer is. Whatever a table leaves open is refused with a message
that names the flag, and never guessed.

There are three readers. `matrix.py` reads a row and a column for each strategy, and `gambit.py` a
`.nfg` file. `pairs.py` reads a list with a row for each pair, and hands one with a row for each
game to `games.py`; both rest on `headings.py` for the columns and on `rows.py` for the rows.
"""
