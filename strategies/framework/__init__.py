"""What every strategy stands on: the base class, the catalog, the compiler and the contract."""

__built_in__ = "framework"
