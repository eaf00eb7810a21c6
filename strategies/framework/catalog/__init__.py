"""Where strategies come from, and what they are called."""
