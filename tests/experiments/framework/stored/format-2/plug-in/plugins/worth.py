"""The helper of thrifty.py."""


def worth(card):
    return card.points
