"""Lets RLCard's agents play, if they read its raw state, as its rule agent does.

pip install rlcard setuptools
unolab match rlcard-agent random --rounds 2000 --plugin examples/bots/rlcard_agent.py

RLCard names a wild and its color in one action, such as "r-wild", where unolab asks twice. So the
bot remembers the color from the first question for the second.
"""

from rlcard.models.uno_rule_models import UNORuleAgentV1

from unolab import COLORS, Bot, Card, Color, Rank, View, register

TRAITS = {Rank.DRAW_TWO: "draw_2", Rank.WILD_DRAW_FOUR: "wild_draw_4"}


def spelled(card: Card, color: Color) -> str:
    """Return a card as RLCard writes it, as in "g-7". A wild is written with the given color."""
    trait = TRAITS.get(card.rank, card.rank.name.lower()) if card.is_action else card.rank.value
    return f"{(color if card.is_wild else card.color).name[0].lower()}-{trait}"


@register
class RlcardAgent(Bot):
    """RLCard's rule agent, or any other that is made by calling `agent`."""

    def __init__(self, agent=UNORuleAgentV1):
        self.agent, self.color = agent(), None

    def choose_card(self, view: View) -> Card:
        actions = {spelled(card, each): (card, each) for card in view.playable for each in COLORS}
        raw = {
            "hand": [spelled(card, Color.RED) for card in view.received],
            "target": spelled(view.top, view.color),
            "legal_actions": list(actions),
            "num_cards": [seat.hand_size for seat in view.seats],
        }
        action, _ = self.agent.eval_step({"raw_obs": raw, "raw_legal_actions": list(actions)})
        card, color = actions[action]
        self.color = color if card.is_wild else None
        return card

    def score_color(self, view: View, color: Color) -> int:
        if self.color is None:  # The wild was the only card to play, so the agent was not asked.
            return view.color_counts[color]
        named = self.color
        if color == COLORS[-1]:  # This is the last color that is scored.
            self.color = None
        return color == named
