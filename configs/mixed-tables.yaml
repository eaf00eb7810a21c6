# Every way to seat ten strategies at a table of four: 2,530 seatings, up to rotation.
players: 4
tables: all
rounds: 80000
strategies:
  - gaur-4p
  - gaur-2p
  - hold-last-best-attack-steer
  - hold-neutral-best-calm-steer
  - hold-first-best-calm-drift
  - card-counter
  - color-tracker
  - point-dumper
  - turn-chainer
  - random
