"""Every web page, sorted by how it could give a post away. A page that is not here fails a test."""

from tests.privacy.world import KINDS, LINK


def _at(*addresses, **fields):
    return lambda world, id: [(address.format(id=id), fields) for address in addresses]


def _in_path(name, **fields):
    return {name: _at(name.split()[1].replace("{name}", "alice"), **fields)}


# Pages that are told which post to show or act on. Each gives addresses, with a form's fields.
TAKING_A_POST = {
    **_in_path("GET /@{name}/{id}"),
    **_in_path("GET /@{name}/{id}/likes"),
    **_in_path("GET /@{name}/{id}/boosts"),
    **_in_path("GET /posts/{id}/history"),
    **_in_path("GET /posts/{id}/quotes"),
    **_in_path("GET /posts/{id}/menu"),
    **_in_path("GET /posts/{id}/why"),
    "POST /posts/{id}/vote": lambda world, id: [(f"/posts/{id}/vote", {f"ballots[{id}][]": "0"})],
    "GET /report": _at("/report?post={id}"),
    "GET /compose": _at("/compose?reply={id}", "/compose?quote={id}", "/compose?edit={id}"),
    "POST /compose": _at(
        "/compose?reply={id}", "/compose?quote={id}", "/compose?edit={id}", status="About that"
    ),
    **{
        name: door
        for verb in ("like", "boost", "bookmark", "pin", "mute")
        for undo in ("", "un")
        for name, door in _in_path(f"POST /posts/{{id}}/{undo}{verb}").items()
    },
    **_in_path("POST /posts/{id}/delete"),
}


def _always(*addresses):
    return lambda world, reader: addresses


# Pages that choose posts themselves, or bring them along with another.
FINDING_POSTS = {
    **{
        f"GET {path}": _always(path)
        for path in (
            *("/", "/public", "/home", "/home/for_you", "/home/top", "/home/catch_up", "/explore"),
            *("/notifications", "/notifications/mentions", "/notifications/requests"),
            *("/conversations", "/bookmarks", "/likes"),
        )
    },
    "GET /tags/{name}": _always("/tags/topic"),
    "GET /@{name}": _always("/@alice", "/@alice?show=replies", "/@relay"),
    "GET /@{name}.rss": _always("/@alice.rss", "/@relay.rss"),
    "GET /explore/links/posts": _always(f"/explore/links/posts?url={LINK}"),
    "GET /search": lambda world, reader: [
        *("/search?q=topic", "/search?q=topic&type=posts"),
        *(f"/search?q={world.url_of(world.posts[kind]['id'])}" for kind in KINDS),
    ],
    "GET /report": lambda world, reader: [f"/report?account={world.alice.id}"],
    "GET /lists/{id}": lambda world, reader: [f"/lists/{reader.list_id}"],
    "GET /settings/filters/{id}": lambda world, reader: [f"/settings/filters/{reader.filter_id}"],
    "GET /@{name}/{id}": lambda world, reader: [
        f"/@alice/{world.root['id']}",
        *(f"/@mentioned/{id}" for id in world.reply_ids.values()),
    ],
    "GET /compose": lambda world, reader: [
        f"/compose?reply={id}" for id in (*world.quote_ids.values(), *world.boost_ids.values())
    ],
}
# These lead to a post without showing its words, or leave out replies, which Alice's all are.
SHOWING_NO_WORDS = {"GET /settings/filters/{id}", "GET /@{name}.rss"}

# Blocking someone must not keep them from reporting what anyone logged out can read.
IGNORING_BLOCKS = {"GET /report", "GET /@{name}.rss"}

# It answers with the streaming API's own events, whose matrix is in test_matrix.py.
STREAMING_POSTS = {"GET /live"}
# It shows none, and files the API's own report, which doors_cases.py classifies.
CITING_POSTS = {"POST /report"}

# The rest, but for the staff's, which every one of the matrix's readers must be refused.
_WITHOUT_POSTS = """
GET /about /about/terms /about/privacy /announcements /more /live/unread /welcome
GET /login /login/code /oauth/authorize /signup /waiting /confirm/{key} /reset /reset/{key}
GET /compose/complete /explore/tags /explore/links /explore/people /home/weights /scheduled
GET /@{name}/followers /@{name}/following /follow_requests
GET /lists /lists/{id}/members /lists/{id}/edit
GET /settings/profile /settings/preferences /settings/mutes /settings/blocks /settings/delete
GET /settings/filters /settings/filters/new /settings/invitations /settings/standing
GET /settings/data /settings/data/csv/{name} /settings/data/transfers/{id}/file
GET /settings/security /settings/security/password /settings/security/email /settings/sessions
GET /settings/security/totp /settings/security/totp_off /settings/security/recovery
POST /login /login/code /logout /oauth/authorize /signup /waiting /confirm/{key}
POST /reset /reset/{key} /announcements/{id}/dismiss /announcements/{id}/react
POST /compose/media /compose/restore /compose/count /scheduled/{id} /scheduled/{id}/cancel
POST /conversations/{id}/unread /conversations/{id}/delete /explore/people/{id}/dismiss
POST /follow_requests/{id}/accept /follow_requests/{id}/reject /invitations/{id}/revoke
POST /home/position /home/weights /home/weights/reset /tags/{name}/follow /tags/{name}/unfollow
POST /lists /lists/{id}/edit /lists/{id}/delete
POST /lists/{id}/members/{member_id}/add /lists/{id}/members/{member_id}/remove
POST /conversations/{id}/read /notifications/read
POST /notifications/clear /notifications/requests/{id}/accept /notifications/requests/{id}/dismiss
POST /accounts/{id}/follow /accounts/{id}/unfollow /accounts/{id}/remove_follower
POST /accounts/{id}/mute /accounts/{id}/unmute /accounts/{id}/block /accounts/{id}/unblock
POST /accounts/{id}/hide_boosts /accounts/{id}/show_boosts /accounts/{id}/amount
POST /settings/profile /settings/mutes /settings/blocks /settings/delete /settings/invitations
POST /settings/preferences/posting /settings/preferences/privacy
POST /settings/preferences/notifications /settings/preferences/tags
POST /settings/filters/new /settings/filters/{id} /settings/filters/{id}/delete
POST /settings/data/archive /settings/data/csv /settings/data/export
POST /settings/data/transfers/{id}/remove /settings/standing/{id}/appeal
POST /settings/security/password /settings/security/email /settings/security/recovery
POST /settings/security/totp /settings/security/totp_on /settings/security/totp_off
POST /settings/sessions/{id}/end /settings/sessions/end_others
"""
WITHOUT_POSTS = {
    f"{method} {path}"
    for method, *paths in map(str.split, _WITHOUT_POSTS.strip().splitlines())
    for path in paths
}
