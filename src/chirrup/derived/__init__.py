"""What follows from the log or from the passing of time. Every module here is run."""
