# What is each rule of thumb worth? The strategy plays with all ten (`without: 0`) and then without
# each in turn, on the same deals. For the other tables, add `--set rules=official`, or
# `--set players=4 --set strategies.1=gaur-4p`.
experiment: match
rounds: 1000000
strategies:
  - {name: rules-of-thumb}
  - gaur-2p
sweep:
  strategies.0.with.without: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
