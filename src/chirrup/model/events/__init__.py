"""What the log records. Every module here may define events.

Events are stored, by class name and field order. So never rename one, and add fields only at
the end, with defaults.
"""
