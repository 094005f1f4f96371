"""What the composer offers for a word that begins with @, # or a colon."""

from typing import Annotated

from msgspec import Meta

from chirrup.api.params import Params
from chirrup.reads import search
from chirrup.reads.emoji import PICKER
from chirrup.web.routing import page
from chirrup.web.templating import entity
from chirrup.web.visit import Visit

_OFFERED = slice(0, 6)


class Word(Params, frozen=True):
    word: Annotated[str, Meta(max_length=101)] = ""


@page("GET", "/compose/complete")
async def complete(visit: Visit, params: Word) -> None:
    core, viewer = visit.core, visit.viewer
    marker, start = params.word[:1], params.word[1:]
    accounts = await search.find_accounts(core, viewer, start, _OFFERED) if marker == "@" else []
    tags = await search.find_tags(core, viewer, start, _OFFERED) if marker == "#" else []
    emoji = entity((await core.load(PICKER, (0,)))[0]) if marker == ":" else []
    emoji = [each for each in emoji if start.lower() in each["shortcode"].lower()]
    visit.render("completions.html", accounts=accounts, tags=tags, emoji=emoji[_OFFERED])
