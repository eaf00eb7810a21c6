# Seven small games, each solved exactly, and how far four strategies are from optimal play.
experiment: exact
strategies: [random, gaur-2p, keeper, expert]
sweep:
  rules:
    - label: 7 cards
      hand_size: 2
      reshuffle: false
      deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 0, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 0}
    - label: 9 cards
      hand_size: 3
      reshuffle: false
      deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 0}
    - label: 10 cards
      hand_size: 3
      reshuffle: false
      deck: {colors: 3, highest: 2, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 0}
    - label: 11 cards
      hand_size: 3
      reshuffle: false
      deck: {colors: 2, highest: 4, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 0}
    - label: 7 cards official
      preset: official
      hand_size: 2
      reshuffle: false
      deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 0, reverse: 0, draw_two: 0, wild: 0, wild_draw_four: 1}
    - label: 8 cards official
      preset: official
      hand_size: 3
      reshuffle: false
      deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 0, reverse: 0, draw_two: 0, wild: 1, wild_draw_four: 1}
    - label: 9 cards official
      preset: official
      hand_size: 3
      reshuffle: false
      deck: {colors: 2, highest: 3, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 0, wild: 0, wild_draw_four: 1}
