"""Records, events, ids, text and policy: plain data and pure functions."""
