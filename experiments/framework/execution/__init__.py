"""Playing an experiment's deals in parallel, and checking that every worker plays them alike.

An experiment asks the `Runner` for counts. The runner hands the missing deals to `Workers`, which
play them through joblib on threads, on processes or on a Dask cluster.
"""
