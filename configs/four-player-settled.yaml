# A stable four-player field among the 48, played only where the answer is in doubt.
until_settled: true
players: 4
strategies:
  - family: gaur
