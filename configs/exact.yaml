# Optimal play with a deck of nine cards, and how far three strategies are from it.
experiment: exact
rules:
  hand_size: 3
  reshuffle: false
  deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 0}
strategies: [random, gaur-2p, expert]
