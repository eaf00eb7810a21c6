"""Training the built-in networks by gradient: Adam, and a coach for each network."""
