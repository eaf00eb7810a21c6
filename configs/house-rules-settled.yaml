# Who is the two-player champion under each rule set? Add a line to try another.
# Except under `official`, keeper and bluffer play exactly as gaur-2p.
until_settled: true
strategies:
  - family: gaur
  - keeper
  - bluffer
sweep:
  rules:
    - paper
    - official
    - {wild_draw_four: free}
    - {stacking: true}
    - {draw_until_playable: true}
    - {seven_zero: true}
    - {deck: {wild: 8}}
    - {stacking: true, draw_until_playable: true, seven_zero: true}
