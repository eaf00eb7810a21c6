# When to bluff with a Wild Draw Four, and when to challenge. The list starts with players who do so
# always or never, and grows by best responses that choose by the sizes of the two hands.
experiment: psro
rules: official
strategies:
  - {name: bluffer, grid: {bluff: [0, 1], challenge: [0, 1]}}
strategy:
  name: bluffer
  with:
    bluff: 1
    challenge: 1
    danger: 108
    bluff_by_hands: [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]
    challenge_by_hands: [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]
parameters: [bluff_by_hands, challenge_by_hands]
bounds: {bluff_by_hands: [0, 1], challenge_by_hands: [0, 1]}
generations: 20
rounds: 60_000
payoff_rounds: 2_000_000
test_rounds: 2_000_000
tolerance: 0.0003
steps: 10
