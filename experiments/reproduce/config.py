"""The claims, and the config that chooses among them."""

from importlib import import_module
from typing import Any

from pydantic import Field, field_validator

from unolab.engine.values import normal, pick_name
from unolab.experiments.framework.config.model import Config
from unolab.experiments.reproduce.claim import Claim

# Each claim, and the file in `claims/` that has a function of its name.
CLAIMS = {
    "equilibrium": "tournament",
    "four-player": "tournament",
    "lengths": "length",
    "shortest": "length",
    "large-hands": "length",
    "endgame": "length",
    "draw-odds": "odds",
    "ticket-to-ride": "odds",
}


def claim_named(name: str) -> Claim:
    module = import_module(f"unolab.experiments.reproduce.claims.{CLAIMS[name]}")
    claim: Claim = getattr(module, normal(name))
    return claim


class ReproduceConfig(Config):
    experiment: str = "reproduce"
    claims: list[str] = Field(["equilibrium"], min_length=1)
    settings: dict[str, Any] = Field({}, description="Dotted keys to change in every experiment.")

    MAY_GROW = ("claims",)

    @field_validator("claims")
    @classmethod
    def _exist(cls, claims: list[str]) -> list[str]:
        return list(dict.fromkeys(pick_name("claim", name, CLAIMS) for name in claims))
