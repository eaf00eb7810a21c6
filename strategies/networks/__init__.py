"""The neural network and the trainer that the trained strategies share."""

__built_in__ = "networks"
