"""One folder per question. `framework/` holds what they share, and `kinds.py` there lists them."""
