"""What keeps a strategy's results right: the contract, the comparison and the hashes."""
