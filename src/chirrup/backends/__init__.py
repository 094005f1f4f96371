"""Small interfaces to what differs between deployments, and their implementations."""
