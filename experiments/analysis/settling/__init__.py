"""Playing only what is in doubt: what to play next, and what the counts so far prove."""
