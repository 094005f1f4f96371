"""What there is to check in posts and profiles, and which of them the log names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chirrup.backends.database import Reader
from chirrup.model import clock
from chirrup.model.accounts import Account, Standing
from chirrup.model.events.accounts import ProfileChanged
from chirrup.model.events.base import Entry
from chirrup.model.events.imports import Imported
from chirrup.model.events.posts import Edited, Posted
from chirrup.model.ids import first_id_at
from chirrup.model.posts import Post
from chirrup.store import accounts, posts


class Subject(NamedTuple):
    account_id: int
    post_id: int = 0  # 0 for the account's profile


def post_texts(post: Post) -> list[str]:
    """Its text, warning, poll options and alt texts. Some may be empty."""
    texts = [post.text, post.warning]
    if post.poll:
        texts += post.poll.options
    if post.attachments:
        texts += [each.description for each in post.attachments]
    return texts


def profile_texts(account: Account) -> list[str]:
    return [account.display_name, account.note, *(text for pair in account.fields for text in pair)]


def subjects_in(entries: Iterable[Entry]) -> list[Subject]:
    """The posts and profiles that were written or changed, each once. A boost says nothing."""
    found = []
    for entry in entries:
        for event in entry.events:
            if type(event) is Edited or (type(event) is Posted and not event.boost_of_id):
                found.append(Subject(event.account_id, event.post_id))
            elif type(event) is Imported:  # years of old posts would swamp the moderators
                since = entry.id - first_id_at(clock.DAY)
                found += (Subject(event.account_id, id) for id in event.post_ids if id >= since)
            elif type(event) is ProfileChanged:
                found.append(Subject(event.account_id))
    return list(dict.fromkeys(found))


async def load_subjects(db: Reader, subjects: Sequence[Subject]) -> dict[Subject, Post | Account]:
    """As they are now, direct messages included. Those that are gone are left out."""
    loaded: dict[Subject, Post | Account] = {}
    if ids := [each.post_id for each in subjects if each.post_id]:
        loaded |= {Subject(post.account_id, post.id): post for post in await posts.by_ids(db, ids)}
    if ids := [each.account_id for each in subjects if not each.post_id]:
        for account in await accounts.by_ids(db, ids):
            if account.standing == Standing.ACTIVE:
                loaded[Subject(account.id)] = account
    return loaded
