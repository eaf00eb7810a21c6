"""The experiment `exact`, which solves a small two-player game and grades strategies in it.

`game_tree.py` turns the engine's walk of the game into sequence form, which
`analysis/sequence_form.py` solves. `grading.py` finds a strategy's exact chances on that tree, with
`symbolic.py` for mixed play. `experiment.py` runs these, `result.py` reports, and `efg.py` writes
the tree for other programs. The solution plays as `strategies/optimal_play.py`.
"""
