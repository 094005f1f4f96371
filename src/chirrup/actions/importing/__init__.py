"""Loads a network in bulk: files are read and checked first, then written in one transaction."""
