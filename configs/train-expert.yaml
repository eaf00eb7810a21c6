# Regenerates the weights of `expert`: trained.json has those of strategies/expert/weights.json.
experiment: train
seed: 1
strategy: expert
optimizer: gradient
from_scratch: true
learning_rate: 0.0025
generations: 90
rounds: 200_000
league:
  - share: 52
    against: [learned, learned, learned, gaur-2p]
    self_play: 0.08
  - share: 4
    rules: {preset: official, max_turns: 600}
    against: [gaur-2p, gaur-2p, gaur-2p, gaur-2p, keeper, bluffer]
    self_play: 0.15
  - share: 5
    rules: {max_turns: 600}
    vary: 0.2
    against: [gaur-2p, gaur-2p, gaur-4p, keeper, random]
    self_play: 0.1
  - share: 31
    players: [3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 5, 6, 7, 8, 9, 10]
    against: [gaur-4p, gaur-4p, gaur-4p, gaur-4p, gaur-4p, gaur-4p, gaur-2p]
    self_play: 0.02
  - share: 8
    players: [3, 4, 4, 4, 5, 6, 8, 10]
    rules: {max_turns: 1000}
    vary: 0.2
    against: [gaur-4p, gaur-4p, gaur-2p, keeper]
    self_play: 0.04
against: [gaur-2p, learned]
test_rounds: 100_000
