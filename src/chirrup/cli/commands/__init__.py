"""One module for each command or group. Each imports what it runs only when it runs."""
