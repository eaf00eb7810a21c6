# Regenerates the weights of `expert`: trained.json is strategies/expert/weights.json.
experiment: train
seed: 1
strategy: expert
optimizer: gradient
from_scratch: true
learning_rate: 0.002
generations: 80
rounds: 100_000
league:
  - share: 40
    against: [gaur-2p, gaur-2p, gaur-2p, gaur-2p, learned, learned, learned, random]
    self_play: 0.2
  - share: 13
    rules: official
    against: [gaur-2p, gaur-2p, gaur-2p, gaur-2p, keeper, bluffer]
    self_play: 0.15
  - share: 10
    vary: 0.2
    against: [gaur-2p, gaur-2p, gaur-4p, keeper]
    self_play: 0.15
  - share: 25
    players: [3, 4, 4, 4, 4, 5, 6, 7, 8, 9, 10]
    against: [gaur-4p, gaur-4p, gaur-4p, gaur-4p, gaur-2p]
    self_play: 0.08
  - share: 12
    players: [3, 4, 4, 4, 5, 6, 8, 10]
    vary: 0.2
    against: [gaur-4p, gaur-4p, gaur-2p, keeper]
    self_play: 0.08
against: [gaur-2p, learned]
test_rounds: 100_000
