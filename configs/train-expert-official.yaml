# Trains `expert` further for two players who may draw by choice. This regenerates its network for
# them: `duel` in trained.json is that of strategies/expert/drawing.json.
experiment: train
seed: 3
strategy: expert:fine_tuned=false
optimizer: gradient
learning_rate: 0.001
generations: 40
rounds: 10_000
league:
  - share: 60
    rules: {preset: official, max_turns: 400}
    against: expert:fine_tuned=false
    self_play: 0.75
  - share: 30
    rules: {preset: official, max_turns: 1000}
    against: [gaur-2p, gaur-2p, gaur-2p, gaur-2p, keeper, bluffer]
  - share: 10
    rules: {voluntary_draw: true, max_turns: 400}
    vary: 0.1
    against: [gaur-2p, gaur-2p, keeper]
    self_play: 0.3
rules: official
against: [gaur-2p, "expert:fine_tuned=false"]
test_rounds: 2000
