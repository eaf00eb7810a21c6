# Who is the champion among the 48 at each size of table?
until_settled: true
strategies:
  - family: gaur
sweep:
  players: [2, 3, 4, 5, 6, 7, 8, 9, 10]
