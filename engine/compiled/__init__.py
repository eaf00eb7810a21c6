"""The plumbing of numba, which says nothing about Uno.

`jit.py` has the decorators that make a function a kernel, and is all that most readers need.
`pipeline.py` makes compiling quick, `cache.py` keeps its results on disk, and `native.py` adds a
few machine operations.
"""
