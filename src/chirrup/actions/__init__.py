"""Writes. Each action checks what it was given and commits one transaction."""
