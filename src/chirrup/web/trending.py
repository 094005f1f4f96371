"""The trending hashtags beside a timeline."""

from functools import lru_cache

from markupsafe import Markup

from chirrup.core import Core
from chirrup.model.trends import TrendKind
from chirrup.reads.trends import shown
from chirrup.web.templating import macro

_LISTED = 5


async def trending(core: Core) -> Markup:
    trends = (await shown(core, TrendKind.TAG))[:_LISTED]
    return _listed(tuple([(str(trend.subject), trend.accounts) for trend in trends]))


@lru_cache(maxsize=4)
def _listed(trends: tuple[tuple[str, int], ...]) -> Markup:
    return Markup(macro("navigation.html", "trending")(trends))
