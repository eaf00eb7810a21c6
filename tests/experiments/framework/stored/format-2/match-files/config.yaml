experiment: match
seed: 1
plugins: []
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
  - hold-first-best-attack-drift
  - loose-neutral-random-calm-drift
players:
rounds: 20
rotate: true
until_decided: false
margin: 0.005
sample_rounds:
