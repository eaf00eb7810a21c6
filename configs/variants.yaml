# Who is the two-player champion under the variants that families play? `teams` has its own config.
until_settled: true
strategies:
  - family: gaur
sweep:
  rules:
    - {stacking: upward}
    - {stacking: any}
    - {opening: number}
    - {last_card: no_wild}
    - {last_card: number}
    - {multiples: true}
