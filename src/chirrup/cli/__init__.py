"""Commands, process start-up and wiring."""
