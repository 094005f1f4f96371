"""Posts as HTML. It is made from the API's JSON, so it shows nothing that the API would not."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from chirrup.api.paging import Cursor
from chirrup.api.paging import Paging as ApiPaging
from chirrup.api.params import Params
from chirrup.model.entities.filters import FilterContext
from chirrup.model.paging import Page, Span
from chirrup.model.posts import PostView
from chirrup.reads.presenter import each_status_json
from chirrup.reads.scene import Scene
from chirrup.web.templating import Entity, entity, macro


class Older(Params, frozen=True):
    """The parameters of a page that has a link to older items."""

    max_id: Cursor | None = None

    def span(self, usual: int = 20) -> Span:
        return ApiPaging(max_id=self.max_id).span(usual)


class Feed(NamedTuple):
    cards: list[Markup]
    older: int | None  # the cursor of the next page


def older_than(page: Page[Any]) -> int | None:
    return None if page.is_last or not page.cursors else page.cursors[-1]


async def feed_of(scene: Scene, page: Page[PostView], context: FilterContext | None) -> Feed:
    return Feed(await cards_of(scene, page.items, context), older_than(page))


async def cards_of(
    scene: Scene, posts: Sequence[PostView], context: FilterContext | None
) -> list[Markup]:
    """One for each post. `context` says which filters apply. A post that they hide is empty."""
    statuses = await each_status_json(scene, posts)
    return [card_of(scene, entity(status), context) for status in statuses]


def card_of(scene: Scene, status: Entity, context: FilterContext | None) -> Markup:
    shown = status["reblog"] or status
    filters = [each["filter"] for each in shown["filtered"] if context in each["filter"]["context"]]
    if any(each["filter_action"] == "hide" for each in filters):
        return Markup()
    html = macro("post.html", "card")(status, filters, scene.viewer.id != 0)
    return Markup(str(html).replace(f'="{scene.core.settings.url}/', '="/'))
