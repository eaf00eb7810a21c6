"""A bot that asks a language model for each card, in one conversation for each game.

unolab match chatter random --rounds 20 --plugin examples/bots/language_model.py

`ask_model` is a stand-in that needs no account. Put your provider's call in its place.
"""

import random

from unolab import Bot, Card, View, register

RULES = "You are playing Uno. Answer each question with one of the options, word for word."


def ask_model(messages: list[dict[str, str]], temperature: float) -> str:
    """Answer as a model might: seldom twice alike, in a sentence, and at times with nonsense."""
    options = messages[-1]["content"].rpartition("Options: ")[2].split(", ")
    return f"I will play the {random.SystemRandom().choice([*options, 'purple 11'])}."


@register
class Chatter(Bot):
    """Asks a language model which card to play."""

    repeatable = False  # So it is asked only for the moves that count.

    def __init__(self, temperature=0.7):
        self.temperature = temperature
        self.messages = [{"role": "system", "content": RULES}]

    def choose_card(self, view: View) -> Card:
        question = (
            f"The top card is the {view.top}, and the color is {view.color.name.lower()}. "
            f"The next player holds {view.next_hand_size} cards. "
            f"You hold: {', '.join(map(str, view.received))}. "
            f"Options: {', '.join(map(str, view.playable))}"
        )
        self.messages.append({"role": "user", "content": question})
        reply = ask_model(self.messages, self.temperature)
        self.messages.append({"role": "assistant", "content": reply})
        # The longest name wins, since "wild" is a part of "wild draw four".
        named = [card for card in view.playable if str(card) in reply.lower()]
        return max(named, key=lambda card: len(str(card)), default=view.playable[0])
