"""The neural network and the trainer that the trained strategies share. It registers no strategy.

`arithmetic.py` has the one dense-layer kernel, `network.py` builds networks and their gradients on
it, and `practice.py` plays the rounds from which `learned` and `expert` learn. What each of them
tells its network about a move is in its own folder and, as far as they agree, in `own_hand.py`.
It is worked out with the sets of cards of `masks.py`.
The optimizer is in `experiments/learning/`.
"""

__built_in__ = "networks"
