"""Each option's chance of winning, in a position that the user describes."""
