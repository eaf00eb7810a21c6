import pytest

from unolab import Card, Color, InputError, Rank
from unolab.engine.cards import CARDS
from unolab.engine.notation import parse_card, parse_cards, parse_color, parse_top

WILD, FOUR = CARDS[-2:]


@pytest.mark.parametrize("separator", [" ", ",", ", ", "; "])
def test_printed_cards_parse_back(separator):
    assert [parse_card(str(card)) for card in CARDS] == list(CARDS)
    assert parse_cards(separator.join(map(str, CARDS))) == list(CARDS)


@pytest.mark.parametrize(
    ("spellings", "card"),
    [
        (["red 1", "R1", " r 1 ", "Red One", "red1"], Card(Color.RED, Rank.ONE)),
        (["blue skip", "BS", "blue-skip"], Card(Color.BLUE, Rank.SKIP)),
        (["rr", "red rev", "r reverse"], Card(Color.RED, Rank.REVERSE)),
        (["g+2", "green +2", "green draw 2", "GD2"], Card(Color.GREEN, Rank.DRAW_TWO)),
        (["wild", "W"], WILD),
        (["+4", "wild +4", "w+4", "WD4", "W4", "draw four", "wild_draw_four"], FOUR),
    ],
)
def test_spellings(spellings, card):
    assert {parse_card(text) for text in spellings} == {card}


def test_only_commas_join_a_wild_to_a_following_four():
    assert parse_cards("wild +4") == [WILD, FOUR]
    assert parse_cards("wild +4, wild") == [FOUR, WILD]


def test_a_list_may_be_empty_or_mix_its_separators():
    assert parse_cards(" ") == []
    assert list(map(str, parse_cards("r1 blue 2, y+2,"))) == ["red 1", "blue 2", "yellow draw two"]


@pytest.mark.parametrize("text", ["", "red", "7", "red 10", "red -1", "pink 1", "red wild 3", "+2"])
def test_what_is_no_card_is_refused(text):
    with pytest.raises(InputError, match="is not a card"):
        parse_card(text)


def test_the_bad_card_in_a_list_is_named():
    with pytest.raises(InputError, match="'blue 12' is not a card"):
        parse_cards("r1 blue 12 g3")


def test_colors():
    assert [parse_color(text) for text in ("Red", "y", " green", "B")] == list(Color)[:4]
    with pytest.raises(InputError, match="unknown color 'none'"):
        parse_color("none")


def test_every_card_of_rlcard():
    traits = [*"0123456789", "skip", "reverse", "draw_2", "wild", "wild_draw_4"]
    names = [f"{color}-{trait}" for color in "rygb" for trait in traits]
    cards = [CARDS[Card(color, rank).face] for color in list(Color)[:4] for rank in Rank]
    for text in (" ".join(names), ",".join(names), str(names)):
        assert parse_cards(text) == cards
    assert [parse_top(name) for name in names] == [(cards[n], n // 15) for n in range(60)]


@pytest.mark.parametrize("text", ["blue wild", "BW", "wild_blue", "Wild (blue)", "BLUE:WILD"])
def test_a_wild_keeps_its_color_only_on_top(text):
    assert parse_top(text) == parse_top(text, "b") == (WILD, Color.BLUE)
    assert parse_cards(text) == [WILD]
    with pytest.raises(InputError, match="another color than red"):
        parse_top(text, "red")


def test_a_color_belongs_to_the_card_after_it_in_a_list():
    assert list(map(str, parse_cards("wild red 3 r-wild +4"))) == [
        *("wild", "red 3", "wild", "wild draw four")
    ]
    assert list(map(str, parse_cards("7_blue, red_+2"))) == ["blue 7", "red draw two"]
