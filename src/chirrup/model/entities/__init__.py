"""The shapes that the API answers with."""
