"""Live updates, whichever door they leave by. A door needs only `hub.hub_of` and a `Stream`."""
