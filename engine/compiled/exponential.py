"""The exponential by plain arithmetic: the last bit of `math.exp` depends on the platform."""

from unolab.engine.compiled.jit import inline


@inline
def exp(x: float) -> float:
    """Near enough for probabilities."""
    power = 1 + max(x, -700.0) / 1024
    for _ in range(10):
        power *= power
    return power


@inline
def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))
