"""The public functions. Each command of `unolab` is a thin call to one of them."""
