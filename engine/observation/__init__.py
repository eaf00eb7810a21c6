"""What a player may know: the view, and samples of what it hides."""
