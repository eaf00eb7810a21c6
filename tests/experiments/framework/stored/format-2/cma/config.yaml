experiment: train
seed: 1
plugins:
  - plugins/thrifty.py
copied_files: plugins/copies.json
strategy: thrifty
rules:
  hand_size: 7
  infinite_deck: false
  wild_draw_four: restricted
  voluntary_draw: false
  stacking: false
  draw_until_playable: false
  seven_zero: false
  target_score:
  max_turns:
  deck:
    zero: 1
    number: 2
    skip: 2
    reverse: 2
    draw_two: 2
    wild: 4
    wild_draw_four: 4
  opening: any
  last_card: any
  multiples: false
  teams: false
optimizer: cma
generations: 3
rounds: 128
test_rounds: 128
parameters: []
bounds: {}
population: 4
spread: 1.0
learning_rate: 0.01
from_scratch: false
players: 2
against:
  - hold-first-best-attack-drift
self_play: 0.0
league: []
