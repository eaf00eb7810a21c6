"""`Policy`: a strategy made of a network that was trained elsewhere, for example by reinforcement.

The network maps the environments' observation (`engine/observation/flat.py`) to a score for each
action. The observation's size depends on the table, so a network fits only one size.
"""

__built_in__ = "policy"

from collections.abc import Iterable
from dataclasses import field
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np

from unolab import View, register
from unolab.engine.compiled.arrays import Floats
from unolab.engine.errors import InputError
from unolab.engine.observation import flat
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.values import pick_name
from unolab.strategies.framework.base import SizedStrategy, parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.networks import network

NAME = "unolab.Policy"  # Its name in files. Plain `policy` is left for users' classes.
MAX_WEIGHTS = 1_000_000
# The table, in words, for each size that an observation can have.
TABLES = {
    flat.size(players, multiples): f"{players} players{' under multiples' if multiples else ''}"
    for players in range(2, MAX_PLAYERS + 1)
    for multiples in (False, True)
}


@register(name=NAME)
class Policy(SizedStrategy):
    """Takes the legal action that a network scores highest, and of equal ones the first.

    Make one with `Policy.from_layers`.
    """

    sizes: tuple[int, ...] = ()  # The observation's size, and then that of each layer's output.
    activation: Literal["tanh", "relu"] = "tanh"
    # Each layer in turn has a row for each input, and a last row for the bias.
    weights: tuple[float, ...] = field(default=(), repr=False)

    _is_unlisted_: ClassVar[bool] = True

    @classmethod
    def from_layers(cls, layers: Iterable[tuple[Any, Any]], activation: str = "tanh") -> Self:
        """Make a compiled strategy of a network that maps the observation to a score per action.

        Parameters
        ----------
        layers
            A pair `(weights, bias)` for each layer, with weights shaped (out, in). They are arrays,
            lists or tensors, and are copied. A bias may be None.
        activation
            "tanh" or "relu". It follows every layer but the last.

        Examples
        --------
        >>> by_number = unolab.Policy.from_layers([(np.zeros((69, 231)), np.arange(69))])
        >>> unolab.match(by_number, "random", rounds=10).rounds
        10
        """
        try:
            pairs = [(_numbers(w), None if b is None else _numbers(b)) for w, b in layers]
            sizes = [pairs[0][0].shape[1]]
        except (TypeError, ValueError, IndexError, RuntimeError):
            raise InputError(
                "layers must be a list of pairs [(weights, bias), ...] of real numbers, with "
                "weights of the shape (out, in)"
            ) from None
        parts = []
        for index, (weights, bias) in enumerate(pairs):
            if bias is None:
                bias = np.zeros(weights.shape[:1])
            if weights.shape != (bias.size, sizes[-1]):
                raise InputError(
                    f"layer {index} takes {sizes[-1]} numbers and has {bias.size} biases, but its "
                    f"weights have the shape {weights.shape}. Weights are shaped (out, in)"
                )
            parts.append(np.append(weights.T, bias))
            if not np.isfinite(parts[-1]).all():
                raise InputError(f"layer {index} must be finite, without NaN or infinity")
            sizes.append(bias.size)
        chosen: Any = pick_name("activation", activation, ("tanh", "relu"))
        return cls(tuple(sizes), chosen, tuple(np.concatenate(parts).tolist()))

    def save(self, file: str | PathLike[str]) -> None:
        """Write a `file` that ends in .json, whose path then serves wherever a name does."""
        trained.write(Path(file), NAME, parameters_of(self))

    def __post_init__(self) -> None:
        sizes = self.sizes
        if sizes and (sizes[0] not in TABLES or sizes[-1] != flat.ACTIONS or min(sizes) < 1):
            raise InputError(
                f"layers of the sizes {sizes} do not lead from an observation ({min(TABLES)} with "
                f"two players) to the {flat.ACTIONS} actions. Weights are shaped (out, in)"
            )
        needed = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        if needed > MAX_WEIGHTS:
            raise InputError(f"the network has {needed:,} weights; the limit is {MAX_WEIGHTS:,}")
        if len(self.weights) != needed:
            raise InputError(f"these sizes need {needed:,} weights, not {len(self.weights):,}")

    def misfit(self, players: int, rules: Rules) -> str | None:
        """Return why the network cannot take the observation of such a table, if it cannot."""
        size = flat.size(players, rules.multiples)
        if not self.sizes or self.sizes[0] == size:
            return None
        return (
            f"its network takes the {self.sizes[0]} numbers of {TABLES[self.sizes[0]]}, "
            f"but this table shows the {size} of {TABLES[size]}"
        )

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        """Score the action of each option with the network."""
        if not self.sizes:
            # With no network, all actions count as equal, so the first is taken.
            return np.array([-float(option) for option in options])
        if self.sizes[0] != flat.size(view.players, view.rules.multiples):
            raise InputError(str(self.misfit(view.players, view.rules)))
        seen = np.asarray([float(number) for number in flat.entries(view)])
        weights, sizes = np.asarray(self.weights), np.asarray(self.sizes)
        scores = np.array([float(option + flat.OFFSETS[view.decision]) for option in options])
        network.score_actions(weights, sizes, self.activation == "relu", seen, scores)
        return scores


def _numbers(given: Any) -> Floats:
    """Return an array, a list or a tensor of real numbers as floats."""
    # A tensor may be part of a graph, lie on a GPU, or be of a precision that numpy lacks.
    for method in ("detach", "cpu", "double", "numpy"):
        given = getattr(given, method)() if hasattr(given, method) else given
    return np.asarray(given).astype(float, casting="same_kind")
