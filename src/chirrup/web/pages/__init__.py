"""Each module here registers its pages when it is imported."""
