"""What staff are shown, and what a member is shown of their own standing."""
