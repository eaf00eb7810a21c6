"""The equilibrium and rankings of any table of match-ups."""
