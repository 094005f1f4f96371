"""A visit to every route, with answers that are not empty. A new route needs a stop here."""

from datetime import UTC, datetime, timedelta

from chirrup.actions.announcements import announce
from chirrup.actions.emoji import add_emoji
from chirrup.actions.site import add_rule, publish_document
from chirrup.api.routing import JSON, all_routes
from chirrup.model.accounts import Role
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES, OUT_OF_BAND
from chirrup.model.site import DocumentKind
from tests.support.archives import visit_transfers
from tests.support.classifiers import visit_classifiers
from tests.support.content_rules import tour_content_rules
from tests.support.images import PIXEL_GIF
from tests.support.login import PASSWORD
from tests.support.media import picture, send, upload
from tests.support.security_tour import visit_security
from tests.support.server import Person, ids
from tests.support.streams import EventStream
from tests.support.tour_cases import visit_cases
from tests.support.trends import all_like, all_post, rank

POLL = {"options": ["yes :wave:", "no"], "expires_in": 3600}


class Tour:
    """Alice is the visitor. `build` leaves her one of everything, and `undo` takes it away."""

    def __init__(self, server):
        self.server = server
        self.responses = []
        server.http.event_hooks["response"].append(self._record)

    async def _record(self, response):
        self.responses.append(response)

    async def build(self):
        await self._site()
        await self._sign_up()
        await visit_security(self.server)
        await self._relations()
        await self._posts()
        await self._media()
        await self._lists_and_tags()
        await self._ranked_feeds()
        await self._filters()
        await self._trends()
        await visit_classifiers(self.alice)
        await self._notifications()
        await self._notification_requests()
        await self._streams()
        await visit_transfers(self.alice)
        await tour_content_rules(self.alice)
        await self._look_around()
        await visit_cases(self.server, self.alice)
        return self

    async def _media(self):
        posted = await upload(self.alice, description="A flag", focus="0,1")
        await self.alice.post("With a picture", media_ids=[posted["id"]])
        self.upload = f"media/{(await send(self.alice, picture())).json()['id']}"
        await self.alice.get(self.upload)
        await self.alice.ok("PUT", self.upload, description="Another")

    async def _site(self):
        server, core = self.server, self.server.core
        self.alice = await server.person("alice", MEMBER_SCOPES + ADMIN_SCOPES, role=Role.ADMIN)
        self.bob, self.carol, self.dave, self.erin = await server.people("bob carol dave erin")
        await add_rule(core, "Be kind", "Even when right")
        await add_emoji(core, {"wave": PIXEL_GIF}, "Hands")
        for kind in DocumentKind:
            await publish_document(core, kind, "See https://example.com")
        self.announcement = f"announcements/{await announce(core, 'Hi @bob :wave: #news')}"
        await self.alice.do(f"{self.announcement}/dismiss")
        await self.alice.ok("PUT", f"{self.announcement}/reactions/wave")
        emoji = (await self.alice.get("custom_emojis"))[0]
        await self.alice.call("GET", emoji["url"])
        terms = await self.alice.get("instance/terms_of_service")
        await self.alice.get(f"instance/terms_of_service/{terms['effective_date']}")

    async def _sign_up(self):
        visitor = self.server.anonymous
        app = await visitor.do(
            "apps", client_name="Tour", redirect_uris=OUT_OF_BAND, scopes="read write"
        )
        client = {name: app[name] for name in ("client_id", "client_secret")}
        token = await visitor.do(
            "/oauth/token", grant_type="client_credentials", scope="read write", **client
        )
        as_app = Person(self.server, None, None, token["access_token"])
        await as_app.get("apps/verify_credentials")
        joined = await as_app.do(
            "accounts", username="fay", email="f@example.com", password=PASSWORD, agreement=1
        )
        self.fay = Person(self.server, None, "fay", joined["access_token"])
        await self.fay.post("Sent from an app")
        await visitor.do("/oauth/revoke", token=as_app.token, **client)
        await self.alice.do("/oauth/userinfo")

    async def _relations(self):
        alice, bob, carol, dave, erin = self.alice, self.bob, self.carol, self.dave, self.erin
        await alice.act("follow", bob, notify=True, languages=["en"])
        await alice.follow(carol)
        await bob.follow(alice, carol, dave)
        fields = [{"name": "Site", "value": "https://example.com"}]
        await alice.ok("PATCH", "profile", note="Hello :wave:", fields_attributes=fields)
        await alice.ok("PATCH", "accounts/update_credentials", locked=True)
        for asking in (carol, dave, erin):
            await asking.follow(alice)
        await alice.do(f"follow_requests/{carol.id}/authorize")
        await alice.do(f"follow_requests/{erin.id}/reject")
        await alice.act("note", bob, comment="Met at the pond")
        await alice.act("endorse", bob)
        await alice.act("pin", carol)
        self.pest, self.bore = await self.server.people("pest bore")
        await alice.act("block", self.pest)
        await alice.act("mute", self.bore, duration=3600)

    async def _posts(self):
        alice, bob = self.alice, self.bob
        self.own = own = await alice.post("A poll on #cats for @bob", poll=POLL, language="en")
        self.theirs = theirs = await bob.post("My #cats :wave:", poll=POLL, spoiler_text="pets")
        self.quote = await bob.post("Look", quoted_status_id=own["id"])
        await self.carol.post("Look again", quoted_status_id=self.quote["id"])
        await bob.reply(own, "@alice yes")
        await bob.post("@alice between us", visibility="direct")
        for verb in ("favourite", "reblog", "bookmark", "mute"):
            await alice.act(verb, theirs)
        for verb in ("favourite", "reblog"):
            await bob.act(verb, own)
        await alice.act("pin", own)
        await alice.do(f"polls/{theirs['poll']['id']}/votes", choices=[0])
        await alice.get(f"polls/{theirs['poll']['id']}")
        await bob.ok("PUT", f"statuses/{theirs['id']}", status="My three #cats", poll=POLL)
        await alice.ok("PUT", f"statuses/{own['id']}/interaction_policy", reply_policy="followers")
        await alice.get("statuses", id=[own["id"], theirs["id"]])
        await alice.get("/api/oembed", url=own["url"])
        tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
        later = await alice.post("Later", scheduled_at=tomorrow, poll=POLL)
        self.scheduled = f"scheduled_statuses/{later['id']}"
        await alice.get(self.scheduled)
        await alice.ok("PUT", self.scheduled, scheduled_at=tomorrow)

    async def _lists_and_tags(self):
        alice = self.alice
        self.list_id = (await alice.do("lists", title="Friends"))["id"]
        self.list = f"lists/{self.list_id}"
        await alice.ok("PUT", self.list, title="Good friends")
        await alice.do(f"{self.list}/accounts", account_ids=[self.bob.id])
        await alice.do("tags/cats/follow")
        await alice.do("tags/dogs/feature")
        await alice.post("On #birds")
        self.featured = await alice.do("featured_tags", name="cats")
        for path in (self.list, f"{self.list}/accounts", f"timelines/list/{self.list_id}"):
            await alice.get(path)
        await alice.get(f"accounts/{self.bob.id}/lists")
        await alice.get("tags/cats")
        await alice.get("timelines/tag/cats")

    async def _ranked_feeds(self):
        alice, feeds = self.alice, "chirrup/feeds"
        await alice.ok("PUT", f"{feeds}/weights", recency=0.5)
        await alice.ok("DELETE", f"{feeds}/weights")
        await alice.ok("PUT", f"{feeds}/accounts/{self.bob.id}", show="more")
        await alice.get(f"chirrup/statuses/{(await self.bob.post())['id']}/why")

    async def _filters(self):
        alice = self.alice
        made = await alice.do("/api/v2/filters", title="Pets", context=["home"], expires_in=3600)
        self.filter = f"/api/v2/filters/{made['id']}"
        keyword = await alice.do(f"{self.filter}/keywords", keyword="three")
        status = await alice.do(f"{self.filter}/statuses", status_id=self.theirs["id"])
        old = await alice.do("filters", phrase="rain", context=["public"])
        self.filter_parts = [
            f"/api/v2/filters/keywords/{keyword['id']}",
            f"/api/v2/filters/statuses/{status['id']}",
            f"filters/{old['id']}",
        ]
        await alice.ok("PUT", self.filter, filter_action="blur")
        await alice.ok("PUT", self.filter_parts[0], keyword="three", whole_word=True)
        await alice.ok("PUT", self.filter_parts[2], phrase="snow", context=["public"])
        parts = (f"{self.filter}/keywords", f"{self.filter}/statuses", *self.filter_parts)
        for path in (self.filter, *parts):
            await alice.get(path)

    async def _trends(self):
        alice, crowd = self.alice, (self.bob, self.carol, self.dave)
        link = f"https://news.example/{alice.id}"  # it and a tag are new even on a busy server
        await all_post(crowd, f"#cats in the #news{alice.id}: {link}")
        await all_like(crowd, self.own)
        await rank(self.server)
        await alice.get("timelines/link", url=link)
        for kind in ("tags", "links", "statuses"):
            path = f"admin/trends/{kind}"
            trend = (await alice.get(path))[0]
            for verb in ("reject", "approve"):
                await alice.do(f"{path}/{trend['id']}/{verb}")

    async def _notifications(self):
        alice = self.alice
        self.notification = f"notifications/{(await alice.get('notifications'))[0]['id']}"
        groups = (await alice.get("/api/v2/notifications"))["notification_groups"]
        self.group = f"/api/v2/notifications/{groups[-1]['group_key']}"
        for path in (self.notification, self.group, f"{self.group}/accounts"):
            await alice.get(path)
        self.conversation = f"conversations/{(await alice.get('conversations'))[0]['id']}"
        await alice.do(f"{self.conversation}/read")
        await alice.do(f"{self.conversation}/unread")
        await alice.do("markers", home={"last_read_id": self.own["id"]})

    async def _notification_requests(self):
        alice = self.alice
        for method in ("PUT", "PATCH"):
            await alice.ok(method, "notifications/policy", filter_not_following=True)
            await alice.ok(method, "/api/v2/notifications/policy", for_not_following="filter")
        for stranger in await self.server.people("gus hal ida jo"):
            await stranger.post("Hello @alice")
        await self.server.settle()
        self.request_ids = ids(await alice.get("notifications/requests"))
        await alice.get(f"notifications/requests/{self.request_ids[0]}")

    async def _streams(self):
        for route in all_routes():
            if route.media_type == "text/event-stream":
                query = {"tag": "cats", "list": self.list_id, "stream": "user"}
                async with EventStream(self.alice, route.path, **query) as stream:
                    self.responses.append(stream.response)

    async def _look_around(self):
        """Every other read that needs only an account, a status or a query."""
        queries = {
            "id[]": [self.bob.id, self.carol.id],
            "acct": "bob",
            "q": "ca",
            "timeline[]": "home",
        }
        visited = {each.url.path for each in self.responses if each.request.method == "GET"}
        visited |= {"/api/v1/apps/verify_credentials", "/api/oembed", "/api/v1/statuses"}
        for route in all_routes():
            path = route.path.replace("/v1/accounts/{id}", f"/v1/accounts/{self.alice.id}")
            path = path.replace("/v1/statuses/{id}", f"/v1/statuses/{self.own['id']}")
            is_read = route.method == "GET" and route.media_type in (JSON, "text/plain")
            if is_read and "{" not in path and path not in visited:
                await self.alice.request("GET", path, params=queries)

    async def undo(self):
        alice, bob = self.alice, self.bob
        for verb in ("unfavourite", "unreblog", "unbookmark", "unmute"):
            await alice.act(verb, self.theirs)
        await alice.act("unpin", self.own)
        await alice.do(f"statuses/{self.own['id']}/quotes/{self.quote['id']}/revoke")
        for verb, one, other in (
            ("accept", *self.request_ids[:2]),
            ("dismiss", *self.request_ids[2:]),
        ):
            await alice.do(f"notifications/requests/{one}/{verb}")
            await alice.do(f"notifications/requests/{verb}", id=[other])
        await self.fay.do("chirrup/account/delete", password=PASSWORD)
        for path in (
            "tags/cats/unfollow",
            "tags/dogs/unfeature",
            f"{self.notification}/dismiss",
            f"{self.group}/dismiss",
            "notifications/clear",
            "/api/v2/notifications/clear",
        ):
            await alice.do(path)
        await alice.ok("DELETE", f"{self.list}/accounts", account_ids=[bob.id])
        for path in (
            f"{self.announcement}/reactions/wave",
            f"featured_tags/{self.featured['id']}",
            f"suggestions/{self.dave.id}",
            f"statuses/{self.own['id']}",
            *(self.upload, "profile/avatar", "profile/header"),
            *self.filter_parts,
            *(self.filter, self.list, self.scheduled, self.conversation),
        ):
            await alice.ok("DELETE", path)
        await alice.act("unblock", self.pest)
        await alice.act("unmute", self.bore)
        await alice.act("unpin", self.carol)
        for verb in ("unendorse", "remove_from_followers", "unfollow"):
            await alice.act(verb, bob)
