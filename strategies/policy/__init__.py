"""A network that was trained elsewhere, on the environments' observation."""

__built_in__ = "policy"

from collections.abc import Iterable
from dataclasses import field
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from unolab import View, register
from unolab.engine.compiled.deferred import deferred
from unolab.engine.errors import InputError
from unolab.engine.observation import flat
from unolab.engine.values import pick_name
from unolab.strategies.framework.base import SizedStrategy, parameters_of
from unolab.strategies.framework.catalog import trained
from unolab.strategies.policy.layers import check_sizes, flattened, table_for

if TYPE_CHECKING:
    from unolab.strategies.policy import network
else:
    network = deferred(f"{__name__}.network")

NAME = "unolab.Policy"  # in files. Users have classes called `policy`.
ACTIVATIONS = ("tanh", "relu")


@register(name=NAME)
class Policy(SizedStrategy):
    """Takes the legal action that a network scores highest, and of equal ones the first.

    Make one with `Policy.from_layers`.
    """

    sizes: tuple[int, ...] = ()  # of the observation, and of each layer's output
    activation: Literal["tanh", "relu"] = "tanh"
    # Layer by layer: a row for each input, and a last row for the bias.
    weights: tuple[float, ...] = field(default=(), repr=False)

    _is_unlisted_: ClassVar[bool] = True

    @classmethod
    def from_layers(cls, layers: Iterable[tuple[Any, Any]], activation: str = "tanh") -> Self:
        """A compiled strategy, from a network that maps the observation to a score per action.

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
        chosen: Any = pick_name("activation", activation, ACTIVATIONS)
        sizes, weights = flattened(layers)
        return cls(sizes, chosen, weights)

    def save(self, file: str | PathLike[str]) -> None:
        """Write a `file` that ends in .json, whose path then serves wherever a name does."""
        trained.write(Path(file), NAME, parameters_of(self))

    def __post_init__(self) -> None:
        if self.sizes:
            check_sizes(self.sizes)
        needed = sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))
        if len(self.weights) != needed:
            raise InputError(f"these sizes need {needed:,} weights, not {len(self.weights):,}")

    def misfit(self, players: int, multiples: bool) -> str | None:
        size = flat.size(players, multiples)
        if not self.sizes or self.sizes[0] == size:
            return None
        return (
            f"its network takes the {self.sizes[0]} numbers of {table_for(self.sizes[0])}, "
            f"but this table shows the {size} of {table_for(size)}"
        )

    def score_options(self, view: View, options: tuple[int, ...]) -> Any:
        if not self.sizes:
            return np.array([-float(option) for option in options])
        if self.sizes[0] != flat.size(view.players, view.rules.multiples):
            raise InputError(str(self.misfit(view.players, view.rules.multiples)))
        seen = np.asarray([float(number) for number in flat.entries(view)])
        weights, sizes = np.asarray(self.weights), np.asarray(self.sizes)
        actions = np.array([option + flat.OFFSETS[view.decision] for option in options])
        scores = np.array([float(option) for option in options])
        network.score(weights, sizes, self.activation == "relu", seen, actions, scores)
        return scores
