"""How well and how fast trends are found."""
