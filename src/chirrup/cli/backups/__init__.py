"""Backups of an embedded server: one ZIP file, of all in the data folder that is not derived."""
