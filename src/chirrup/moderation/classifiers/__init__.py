"""Models that score text and pictures: preparing, training and running them."""
