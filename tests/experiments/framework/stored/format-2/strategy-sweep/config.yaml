seed: 1
experiment: match
strategies:
  - gaur-2p
  - random
rounds: 200
sweep:
  strategies:
    -   - gaur-2p
        - random
    -   - name: gaur-4p
          label: Four
        - random
  rules:
    - official
    - stacking: true
plugins: []
