# A game of more than ten million information sets: eleven cards in three colors.
experiment: exact
rules:
  hand_size: 3
  reshuffle: false
  deck: {colors: 3, highest: 2, zero: 0, number: 1, skip: 0, reverse: 0, draw_two: 1, wild: 1, wild_draw_four: 1}
tolerance: 0.0001
