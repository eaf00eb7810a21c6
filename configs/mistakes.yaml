# How many decisions can gaur-2p leave to chance and still beat random, and expert gaur-2p?
experiment: match
rounds: 200_000
strategies: [gaur-2p, random]
sweep:
  strategies:
    - ["noisy:gaur-2p@0.1", random]
    - ["noisy:gaur-2p@0.25", random]
    - ["noisy:gaur-2p@0.5", random]
    - ["noisy:gaur-2p@0.75", random]
    - ["noisy:gaur-2p@0.9", random]
    - ["noisy:gaur-2p@1", random]
    - ["noisy:expert@0.1", gaur-2p]
    - ["noisy:expert@0.25", gaur-2p]
    - ["noisy:expert@0.4", gaur-2p]
    - ["noisy:expert@0.45", gaur-2p]
    - ["noisy:expert@0.5", gaur-2p]
    - ["noisy:expert@0.75", gaur-2p]
