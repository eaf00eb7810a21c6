"""The neural network and the trainer that the trained strategies share."""
