"""The earlier versions of an edited post, which only Chirrup's own archives hold."""

from collections.abc import Mapping

from msgspec.structs import replace

from chirrup.actions.importing.arrival import Arrival
from chirrup.archives.records import OldPost
from chirrup.archives.texts import shortened
from chirrup.model.media import MAX_ATTACHMENTS, MAX_DESCRIPTION, Attachment
from chirrup.model.posts import Post, Revision
from chirrup.model.text import find_entities
from chirrup.moderation.rulebook import Rulebook


def earlier_versions(
    arrival: Arrival, book: Rulebook, old: OldPost, post: Post, attached: Mapping[str, Attachment]
) -> list[Revision]:
    """They mention, and show, only what the last version does. `attached` is that, by path."""
    known = {name.lower() for _, name in post.mentions}
    versions: list[Revision] = []
    for each in old.earlier if post.edited_at else ():
        version = replace(
            post,
            text=arrival.harmless(each.text, find_entities(each.text), known),
            warning=each.warning,
            sensitive=each.sensitive or bool(each.warning),
            poll=each.poll,
            edited_at=max(old.moment, min(each.moment, post.edited_at or 0)),
            attachments=tuple(
                replace(
                    attached[file.path], description=shortened(file.description, MAX_DESCRIPTION)
                )
                for file in each.files[:MAX_ATTACHMENTS]
                if file.path in attached
            ),
        )
        if book.broken_by(version):
            arrival.summary.skip("earlier versions", "against this server's rules", old.name)
        else:
            versions.append(Revision.of(version, len(versions)))
    return versions
