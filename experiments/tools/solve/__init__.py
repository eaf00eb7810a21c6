"""`unolab solve`: the equilibrium and rankings of any table of two-player results.

`run.py` is the entry. A source becomes lines of text (`cells.py`), the lines become a table of
numbers (`matrix.py`, `pairs.py` or `gambit.py`), and the numbers become win rates (`rates.py`). If
the table has counts of games, `counts.py` says how sure the answer is. Whatever a table leaves
open is refused with a message that names the flag, and never guessed.
"""
