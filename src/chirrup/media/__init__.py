"""Makes pictures, video and link cards from what people send."""
