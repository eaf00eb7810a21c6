"""What a player may know, and guesses at what is hidden.

`view.py` defines what a strategy sees. `flat.py` turns that into numbers for a network, and
`sampling.py` goes from a view back to a whole table, by dealing the unseen cards at random.
"""
