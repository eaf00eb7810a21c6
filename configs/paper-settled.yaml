# The paper's two-player question, played only where the answer is in doubt.
until_settled: true
strategies:
  - family: gaur
