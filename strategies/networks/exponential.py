"""exp and tanh by plain arithmetic: the last bit of those in `math` depends on the platform."""

from unolab.engine.compiled.jit import inline

SATURATED = 20.0  # tanh is 1 from here on, to the last bit
HALVINGS, TERMS = 8, 11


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


@inline
def tanh(x: float) -> float:
    """From expm1(-2|x|): the series of a small fraction of that, doubled back."""
    small = (SATURATED if abs(x) > SATURATED else abs(x)) * (-2 / 2**HALVINGS)
    series = 1.0
    for term in range(TERMS, 1, -1):
        series = 1 + series * small * (1 / term)
    less_one: float = series * small
    for _ in range(HALVINGS):
        less_one *= less_one + 2
    return (less_one if x < 0 else -less_one) / (less_one + 2)
