"""Finds what suddenly has many accounts' attention. It is told the time, and reads no clock."""
