# Two older games and three special cards beside Uno, for two players: how long is a round, how
# often does it stall, what is the first seat's edge, how much does skill matter, and who is the
# champion? docs/how-to/design-a-variant.md says where each differs from the real game.
until_settled: true
tolerance: 0.001
strategies:
  - gaur-2p
  - family: gaur
sweep:
  rules:
    - label: Uno
    - label: Crazy Eights
      # 52 cards. The Wilds are the eights, and Skip and Reverse are two more plain ranks.
      deck: {number: 1, skip: 1, reverse: 1, draw_two: 0, wild_draw_four: 0}
      effects: {skip: {}, reverse: {}}
      draw_until_playable: true
      reshuffle: false
      opening: number
    - label: Mau-Mau
      # 32 cards. The Draw Twos are the sevens, the Skips the eights, and the Wilds the jacks.
      deck: {highest: 5, zero: 0, number: 1, skip: 1, reverse: 0, draw_two: 1, wild_draw_four: 0}
      hand_size: 5
      stacking: same
    - label: Discard All
      effects: {0: {discard: true}}
    - label: Shuffle Hands
      effects: {wild: {hands: shuffle}}
    - label: Wild Draw Six
      effects: {wild_draw_four: {draw: 6, skip: 1}}
