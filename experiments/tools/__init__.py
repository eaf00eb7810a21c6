"""What answers at once and stores nothing."""
