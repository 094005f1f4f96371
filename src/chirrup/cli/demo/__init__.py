"""The made-up network that `chirrup demo` serves."""
