# Teams of two: which of the paper's 48 is best?
until_settled: true
rules: {teams: true}
strategies:
  - family: gaur
sweep:
  players: [4, 6]
