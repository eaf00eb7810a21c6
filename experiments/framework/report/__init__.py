"""Presents results: as sentences, tables and figures, in a terminal, a page or a notebook."""
