"""What a player may know, and guesses at what is hidden.

`view.py` defines what a strategy sees. `flat.py` turns that into numbers for a network, and
`outline.py` goes from a view back to a table, and `sampling.py` deals its unseen cards at random.
"""
