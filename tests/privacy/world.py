"""Alice's posts, one of each visibility, and a reader in each relation to her.

Every reader first gets as close to the posts as their relation allows, so that the posts are in
their bookmarks, notifications, lists and filters. Only then does `break_ties` shut some out.
"""

import re
from dataclasses import dataclass, field

from chirrup.model import clock
from tests.support.server import URL, Person, ids
from tests.support.trends import rank

KINDS = ("public", "unlisted", "private", "direct", "deleted")
LINK = "https://news.example/story"
_OPEN = {"public", "unlisted"}
# Written out, not computed, so that the policy is compared with something other than itself.
MAY_SEE = {
    "self": _OPEN | {"private", "direct"},
    "mentioned": _OPEN | {"private", "direct"},
    "screening": _OPEN | {"private", "direct"},  # mentioned, and holds strangers' mentions back
    "follower": _OPEN | {"private"},
    "stranger": _OPEN,
    "requester": _OPEN,
    "unfollowed": _OPEN,
    "removed": _OPEN,
    "logged_out": _OPEN,
    "blocked": set(),
    "screening_blocked": set(),
}
_FOLLOWERS = ("follower", "unfollowed", "removed", "blocked")


def secret(kind):
    """In the text, the warning, the poll and the past version of that post, and nowhere else."""
    return f"secret{kind}"


def kinds_shown(answer):
    """A filter that reports a match with a post's keyword also gives that post away."""
    matches = re.findall(r'"keyword_matches":\[(.*?)\]', answer.replace("\\", ""))
    return {kind for kind in KINDS if secret(kind) in answer or kind in "".join(matches)}


@dataclass
class Reader:
    person: Person
    list_id: str = "1"
    filter_id: str = "1"
    spare_filter_id: str = "1"
    notification_ids: list = field(default_factory=list)
    group_keys: list = field(default_factory=list)
    conversation_ids: list = field(default_factory=list)
    request_ids: list = field(default_factory=list)


class World:
    def __init__(self, server):
        self.server = server
        self.posts, self.boost_ids, self.quote_ids, self.reply_ids = {}, {}, {}, {}
        self.tomorrow = clock.iso(clock.now() + clock.DAY)

    def url_of(self, id):
        return f"{URL}/@alice/{id}"

    async def build(self):
        server = self.server
        self.alice, self.relay = await server.people("alice relay")
        known = {"self": self.alice, "logged_out": server.anonymous}
        self.readers = {
            name: Reader(known.get(name) or await server.person(name)) for name in MAY_SEE
        }
        for name in _FOLLOWERS:
            await self.readers[name].person.act("follow", self.alice, notify=True)
        await self.alice.ok("PATCH", "accounts/update_credentials", locked=True)
        await self.readers["requester"].person.follow(self.alice)
        members = [reader for reader in self.readers.values() if reader.person.token]
        for reader in members:
            await self._subscribe(reader)
        self.root = await self.alice.post("A thread")
        for kind in KINDS:
            await self.post(kind)
        await self.readers["stranger"].person.post("On #topic too")
        for reader in members:
            await self._hold_on(reader)
        await rank(server)
        for reader in members:
            await self._remember(reader)
        return self

    async def _subscribe(self, reader):
        person = reader.person
        await person.follow(self.relay)
        if person.name.startswith("screening"):
            await person.ok("PUT", "/api/v2/notifications/policy", for_not_following="filter")
        await person.do("tags/topic/follow")
        reader.list_id = (await person.do("lists", title="All"))["id"]
        followed = [self.relay.id] + [self.alice.id] * (person.name in _FOLLOWERS)
        await person.do(f"lists/{reader.list_id}/accounts", account_ids=followed)
        keywords = [{"keyword": f"keyword{kind}"} for kind in KINDS]
        contexts = ["home", "notifications", "public", "thread", "account"]
        made = await person.do(
            "/api/v2/filters", title="All", context=contexts, keywords_attributes=keywords
        )
        spare = await person.do("/api/v2/filters", title="Spare", context=contexts)
        reader.filter_id, reader.spare_filter_id = made["id"], spare["id"]

    async def post(self, kind):
        alice, word = self.alice, secret(kind)
        visibility = "public" if kind == "deleted" else kind
        text = (
            f"{word} keyword{kind} #topic {LINK} @mentioned @blocked @screening @screening_blocked"
        )
        content = {"spoiler_text": word, "poll": {"options": [word, "no"], "expires_in": 3600}}
        post = await alice.reply(self.root, text, visibility=visibility, **content)
        self.posts[kind] = post
        await alice.ok("PUT", f"statuses/{post['id']}", status=f"{text} again", **content)
        answer = await self.readers["mentioned"].person.reply(post, "An open answer")
        self.reply_ids[kind] = answer["id"]
        if kind != "direct":
            await alice.act("pin", post)
            passer = alice if kind == "private" else self.relay
            self.boost_ids[kind] = (await passer.act("reblog", post))["id"]
            # Its mentions show the quote to people whom the quoted post does not name.
            quote = await passer.post("See @stranger @removed", quoted_status_id=post["id"])
            self.quote_ids[kind] = quote["id"]
            await passer.act("reblog", quote)

    async def _hold_on(self, reader):
        person = reader.person
        for post in await person.get("statuses", id=ids(self.posts.values())):
            await person.act("favourite", post)
            await person.act("bookmark", post)
            await person.do(f"/api/v2/filters/{reader.filter_id}/statuses", status_id=post["id"])

    async def _remember(self, reader):
        person = reader.person
        reader.notification_ids = ids(await person.scroll("notifications"))
        groups = (await person.get("/api/v2/notifications"))["notification_groups"]
        reader.group_keys = [group["group_key"] for group in groups]
        reader.conversation_ids = ids(await person.get("conversations"))
        reader.request_ids = ids(await person.get("notifications/requests"))

    async def break_ties(self):
        alice, readers = self.alice, self.readers
        await alice.delete(self.posts["deleted"])
        await alice.act("block", readers["blocked"].person)
        await alice.act("block", readers["screening_blocked"].person)
        await alice.act("remove_from_followers", readers["removed"].person)
        await readers["unfollowed"].person.act("unfollow", alice)

    async def as_the_author_sees_them(self):
        """Without the count of likes: a like can be taken back from a post that is now hidden."""
        posts = await self.alice.get("statuses", id=ids(self.posts.values()))
        return [post | {"favourites_count": None} for post in posts]
