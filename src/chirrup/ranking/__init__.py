"""Ranked feeds: the feature store, the pipeline, the models and frozen scrolls."""
