"""Events about what people bring from elsewhere."""

from chirrup.model.events.base import Event


class Imported(Event):
    """Posts and boosts with backdated ids. They are no news: nobody is told, and nothing trends."""

    account_id: int
    post_ids: tuple[int, ...]
