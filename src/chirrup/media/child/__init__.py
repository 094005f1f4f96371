"""Runs only in child processes: nothing else imports libvips or FFmpeg, or reads what they read."""
