"""Every route, sorted by how it could give a post away. A route that is not here fails a test."""

from chirrup.model.ranking import FEED_LISTS
from tests.privacy.doors_cases import CASES_WITHOUT_POSTS
from tests.privacy.world import KINDS, LINK

PAGES = ("/", "/@{name}", "/@{name}/{id}", "/tags/{name}")
POLL = {"options": ["yes", "no"], "expires_in": 3600}
STATUS = "/api/v1/statuses/{id}"


def _in_path(**params):
    return lambda world, reader, id: [({"id": id}, params)]


# Routes that are told which post to show or act on. Each gives its requests about the post with
# that id, as path fields and parameters. They are tried in this order.
TAKING_A_POST = {
    f"GET {STATUS}": _in_path(),
    f"GET {STATUS}/context": _in_path(),
    f"GET {STATUS}/history": _in_path(),
    f"GET {STATUS}/source": _in_path(),
    f"GET {STATUS}/quotes": _in_path(),
    f"GET {STATUS}/favourited_by": _in_path(),
    f"GET {STATUS}/reblogged_by": _in_path(),
    "GET /api/v1/chirrup/statuses/{id}/why": _in_path(),
    "GET /api/v1/polls/{id}": _in_path(),
    "GET /api/v1/statuses": lambda world, reader, id: [({}, {"id": [id]})],
    "GET /@{name}/{id}": lambda world, reader, id: [({"name": "alice", "id": id}, {})],
    "GET /api/oembed": lambda world, reader, id: [({}, {"url": world.url_of(id)})],
    "GET /api/v2/search": lambda world, reader, id: [
        ({}, {"q": world.url_of(id), "resolve": True})
    ],
    "POST /api/v1/polls/{id}/votes": _in_path(choices=[0]),
    "POST /api/v1/statuses": lambda world, reader, id: [
        ({}, {"status": "About that", link: id, **when})
        for link in ("in_reply_to_id", "quoted_status_id")
        for when in ({}, {"scheduled_at": world.tomorrow})
    ],
    **{
        f"POST {STATUS}/{undo}{verb}": _in_path()
        for verb in ("favourite", "reblog", "bookmark", "mute", "pin")
        for undo in ("", "un")
    },
    "POST /api/v2/filters/{id}/statuses": lambda world, reader, id: [
        ({"id": reader.spare_filter_id}, {"status_id": id})
    ],
    f"POST {STATUS}/quotes/{{quoting_id}}/revoke": lambda world, reader, id: [
        ({"id": id, "quoting_id": world.quote_ids["public"]}, {})
    ],
    f"PUT {STATUS}/interaction_policy": _in_path(reply_policy="nobody"),
    f"PUT {STATUS}": _in_path(status="Rewritten", poll=POLL),
    f"DELETE {STATUS}": _in_path(),
}
# These read no token, so to them everyone is logged out.
SHOWN_AS_TO_A_VISITOR = {"GET /api/oembed", *(f"GET {path}" for path in PAGES)}
FOR_THE_AUTHOR_ALONE = {
    f"POST {STATUS}/pin",
    f"POST {STATUS}/quotes/{{quoting_id}}/revoke",
    f"PUT {STATUS}/interaction_policy",
    f"PUT {STATUS}",
    f"DELETE {STATUS}",
}


def _plain(world, reader):
    return [({}, {})]


def _with_filtered(world, reader):
    return [({}, {}), ({}, {"include_filtered": True}), ({}, {"account_id": world.alice.id})]


def _around(world, reader):
    """Posts that lead to Alice's: her thread, and others' answers, boosts and quotes."""
    ids = (world.reply_ids, world.boost_ids, world.quote_ids)
    return [world.root["id"], *(id for by_kind in ids for id in by_kind.values())]


# Routes that choose posts themselves, or bring them along with another.
FINDING_POSTS = {
    "GET /api/v1/timelines/home": _plain,
    "GET /api/v1/timelines/public": _plain,
    "GET /api/v1/timelines/direct": _plain,
    "GET /api/v1/timelines/list/{id}": lambda world, reader: [
        ({"id": id}, {}) for id in (reader.list_id, *FEED_LISTS)
    ],
    **{f"GET /api/v1/chirrup/feeds/{name}": _plain for name, _ in FEED_LISTS.values()},
    "GET /api/v1/timelines/tag/{name}": lambda world, reader: [
        ({"name": "topic"}, {}),
        ({"name": "other"}, {"any": ["topic"]}),
    ],
    "GET /api/v1/accounts/{id}/statuses": lambda world, reader: [
        ({"id": author.id}, params)
        for author in (world.alice, world.relay)
        for params in ({}, {"pinned": True}, {"tagged": "topic"}, {"exclude_reblogs": True})
    ],
    "GET /api/v1/timelines/link": lambda world, reader: [({}, {"url": LINK})],
    "GET /api/v1/trends/statuses": _plain,
    "GET /api/v1/favourites": _plain,
    "GET /api/v1/bookmarks": _plain,
    "GET /api/v1/statuses": lambda world, reader: [({}, {"id": _around(world, reader)})],
    f"GET {STATUS}/context": lambda world, reader: [
        ({"id": id}, {}) for id in (world.root["id"], *world.reply_ids.values())
    ],
    f"GET {STATUS}/history": lambda world, reader: [
        ({"id": id}, {}) for id in (*world.quote_ids.values(), *world.boost_ids.values())
    ],
    "GET /api/v2/search": lambda world, reader: [
        ({}, {"q": query, "resolve": True})
        for query in ("topic", *(f"keyword{kind}" for kind in KINDS), *_around(world, reader))
    ],
    "GET /api/v1/notifications": _with_filtered,
    "GET /api/v2/notifications": _with_filtered,
    "GET /api/v1/notifications/requests": _plain,
    "GET /api/v1/notifications/requests/{id}": lambda world, reader: [
        ({"id": id}, {}) for id in reader.request_ids
    ],
    "GET /api/v1/notifications/{id}": lambda world, reader: [
        ({"id": id}, {}) for id in reader.notification_ids
    ],
    "GET /api/v2/notifications/{group_key}": lambda world, reader: [
        ({"group_key": key}, {}) for key in reader.group_keys
    ],
    "GET /api/v1/conversations": _plain,
    **{
        f"POST /api/v1/conversations/{{id}}/{verb}": lambda world, reader: [
            ({"id": id}, {}) for id in reader.conversation_ids
        ]
        for verb in ("read", "unread")
    },
    # The public pages.
    "GET /": _plain,
    "GET /tags/{name}": lambda world, reader: [({"name": "topic"}, {})],
    "GET /@{name}": lambda world, reader: [({"name": name}, {}) for name in ("alice", "relay")],
    "GET /@{name}/{id}": lambda world, reader: [
        ({"name": "alice", "id": world.root["id"]}, {}),
        *(({"name": "mentioned", "id": id}, {}) for id in world.reply_ids.values()),
    ],
}

# A moderator's role shows no more of a post than a stranger sees.
FOR_MODERATORS = {
    "GET /api/v1/admin/trends/statuses",
    "POST /api/v1/admin/trends/statuses/{id}/reject",
    "POST /api/v1/admin/trends/statuses/{id}/approve",
}

# Public and unlisted posts only, as tests/moderation/test_content_rules.py holds.
TRYING_RULES = {"POST /api/v1/chirrup/admin/content_rules/trial"}

STREAMING_POSTS = {
    f"GET /api/v1/streaming{channel}"
    for channel in (
        *("", "/user", "/user/notification", "/direct", "/list", "/hashtag", "/hashtag/local"),
        *("/public", "/public/local", "/public/remote"),
    )
}

# The rest. The test also checks that none of their types has room for a post.
_WITHOUT_POSTS = """
GET /.well-known/nodeinfo
GET /.well-known/oauth-authorization-server
GET /api/openapi.json
POST GET /api/v1/accounts
GET /api/v1/accounts/familiar_followers
GET /api/v1/accounts/lookup
GET /api/v1/accounts/relationships
GET /api/v1/accounts/search
PATCH /api/v1/accounts/update_credentials
GET /api/v1/accounts/verify_credentials
GET /api/v1/accounts/{id}
POST /api/v1/accounts/{id}/block
POST /api/v1/accounts/{id}/endorse
GET /api/v1/accounts/{id}/endorsements
GET /api/v1/accounts/{id}/featured_tags
POST /api/v1/accounts/{id}/follow
GET /api/v1/accounts/{id}/followers
GET /api/v1/accounts/{id}/following
GET /api/v1/accounts/{id}/identity_proofs
GET /api/v1/accounts/{id}/lists
POST /api/v1/accounts/{id}/mute
POST /api/v1/accounts/{id}/note
POST /api/v1/accounts/{id}/pin
POST /api/v1/accounts/{id}/remove_from_followers
POST /api/v1/accounts/{id}/unblock
POST /api/v1/accounts/{id}/unendorse
POST /api/v1/accounts/{id}/unfollow
POST /api/v1/accounts/{id}/unmute
POST /api/v1/accounts/{id}/unpin
GET /api/v1/admin/trends/links
POST /api/v1/admin/trends/links/{id}/approve
POST /api/v1/admin/trends/links/{id}/reject
GET /api/v1/admin/trends/tags
POST /api/v1/admin/trends/tags/{id}/approve
POST /api/v1/admin/trends/tags/{id}/reject
GET /api/v1/announcements
POST /api/v1/announcements/{id}/dismiss
PUT DELETE /api/v1/announcements/{id}/reactions/{name}
POST /api/v1/apps
GET /api/v1/apps/verify_credentials
GET /api/v1/blocks
GET POST DELETE /api/v1/chirrup/admin/content_rules
POST /api/v1/chirrup/admin/content_rules/import
GET PATCH DELETE /api/v1/chirrup/admin/content_rules/{id}
POST /api/v1/chirrup/account/delete
GET /api/v1/chirrup/admin/classifiers
PATCH /api/v1/chirrup/admin/classifiers/{id}
POST /api/v1/chirrup/account/email
GET /api/v1/chirrup/account/logins
POST /api/v1/chirrup/account/logins/revoke_others
POST /api/v1/chirrup/account/logins/{id}/revoke
POST /api/v1/chirrup/account/password
POST /api/v1/chirrup/account/recovery_codes
GET /api/v1/chirrup/account/security
POST /api/v1/chirrup/account/totp
POST /api/v1/chirrup/account/totp/confirm
POST /api/v1/chirrup/account/totp/disable
POST /api/v1/chirrup/emails/confirm
POST /api/v1/chirrup/password_resets
POST /api/v1/chirrup/password_resets/finish
POST /api/v1/emails/confirmations
POST /api/v1/chirrup/exports
GET /api/v1/chirrup/exports/{name}
POST /api/v1/chirrup/imports/archive
POST /api/v1/chirrup/imports/csv
GET /api/v1/chirrup/transfers
GET DELETE /api/v1/chirrup/transfers/{id}
GET /api/v1/chirrup/transfers/{id}/file
PUT /api/v1/chirrup/feeds/accounts/{id}
GET PUT DELETE /api/v1/chirrup/feeds/weights
DELETE /api/v1/conversations/{id}
GET /api/v1/custom_emojis
GET /api/v1/directory
GET /api/v1/domain_blocks
GET /api/v1/endorsements
GET POST /api/v1/featured_tags
GET /api/v1/featured_tags/suggestions
DELETE /api/v1/featured_tags/{id}
GET POST /api/v1/filters
GET PUT DELETE /api/v1/filters/{id}
GET /api/v1/follow_requests
POST /api/v1/follow_requests/{id}/authorize
POST /api/v1/follow_requests/{id}/reject
GET /api/v1/followed_tags
GET /api/v1/instance
GET /api/v1/instance/activity
GET /api/v1/instance/domain_blocks
GET /api/v1/instance/extended_description
GET /api/v1/instance/peers
GET /api/v1/instance/privacy_policy
GET /api/v1/instance/rules
GET /api/v1/instance/terms_of_service
GET /api/v1/instance/terms_of_service/{date}
GET /api/v1/instance/translation_languages
GET POST /api/v1/lists
GET PUT DELETE /api/v1/lists/{id}
GET POST DELETE /api/v1/lists/{id}/accounts
GET POST /api/v1/markers
POST /api/v1/media
GET PUT DELETE /api/v1/media/{id}
GET /api/v1/mutes
POST /api/v1/notifications/clear
GET PUT PATCH /api/v1/notifications/policy
POST /api/v1/notifications/requests/accept
POST /api/v1/notifications/requests/dismiss
GET /api/v1/notifications/requests/merged
POST /api/v1/notifications/requests/{id}/accept
POST /api/v1/notifications/requests/{id}/dismiss
GET /api/v1/notifications/unread_count
POST /api/v1/notifications/{id}/dismiss
GET /api/v1/preferences
GET PATCH /api/v1/profile
DELETE /api/v1/profile/avatar
DELETE /api/v1/profile/header
GET /api/v1/scheduled_statuses
GET PUT DELETE /api/v1/scheduled_statuses/{id}
GET /api/v1/streaming/health
GET /api/v1/suggestions
DELETE /api/v1/suggestions/{id}
GET /api/v1/tags/{name}
POST /api/v1/tags/{name}/feature
POST /api/v1/tags/{name}/follow
POST /api/v1/tags/{name}/unfeature
POST /api/v1/tags/{name}/unfollow
GET /api/v1/trends
GET /api/v1/trends/links
GET /api/v1/trends/tags
GET POST /api/v2/filters
GET PUT DELETE /api/v2/filters/keywords/{id}
GET DELETE /api/v2/filters/statuses/{id}
GET PUT DELETE /api/v2/filters/{id}
GET POST /api/v2/filters/{id}/keywords
GET /api/v2/filters/{id}/statuses
GET /api/v2/instance
POST /api/v2/media
POST /api/v2/notifications/clear
GET PUT PATCH /api/v2/notifications/policy
GET /api/v2/notifications/unread_count
GET /api/v2/notifications/{group_key}/accounts
POST /api/v2/notifications/{group_key}/dismiss
GET /api/v2/suggestions
GET /emoji/{id}
GET /health
GET /metrics
GET /nodeinfo/2.0
POST /oauth/revoke
POST /oauth/token
POST GET /oauth/userinfo
"""
_WITHOUT_POSTS += CASES_WITHOUT_POSTS.lstrip()
WITHOUT_POSTS = {
    f"{method} {path}"
    for *methods, path in map(str.split, _WITHOUT_POSTS.strip().splitlines())
    for method in methods
}
