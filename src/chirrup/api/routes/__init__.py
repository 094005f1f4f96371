"""One module of routes for each subject. Every module here is served."""
