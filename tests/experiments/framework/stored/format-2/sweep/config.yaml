seed: 1
experiment: match
strategies:
  - gaur-2p
  - random
rounds: 200
sweep:
  rules.hand_size:
    - 3
    - 12
  rules.deck:
    - wild: 2
    - wild: 6
      skip: 1
plugins: []
