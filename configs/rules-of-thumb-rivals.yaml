# The rules of thumb were found by playing gaur-2p. Do they hold up against other players?
# Most of the time goes to `expert` under the official rules.
experiment: match
rounds: 50000
strategies: [rules-of-thumb, random]
sweep:
  rules: [paper, official]
  strategies.1: [random, keeper, learned, expert, rules-of-thumb]
