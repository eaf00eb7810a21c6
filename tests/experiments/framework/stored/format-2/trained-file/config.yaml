experiment: match
seed: 1
plugins:
  - plugins/thrifty.py
copied_files: plugins/copies.json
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
start:
strategies:
  - trained.json
  - hold-first-best-attack-drift
players:
rounds: 200
rotate: true
until_decided: false
margin: 0.005
sample_rounds:
