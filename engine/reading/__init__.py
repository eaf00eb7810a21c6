"""Input as people type it: numbers, choices and cards."""
