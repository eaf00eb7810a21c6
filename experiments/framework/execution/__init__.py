"""Playing deals in chunks: on threads, processes or a cluster."""
