"""The checks of `chirrup doctor`. They upgrade nothing, and change no data."""
