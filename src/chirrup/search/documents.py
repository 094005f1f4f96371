"""Makes documents from the rows of posts, without rendering or caching them."""

from collections.abc import Sequence

import msgspec

from chirrup.backends.database import Row
from chirrup.model.media import Attachment
from chirrup.model.polls import Poll
from chirrup.model.search import Document
from chirrup.model.text import Kind, find_entities, tag_key
from chirrup.search import keys
from chirrup.search.analysis import terms_of
from chirrup.search.languages import language_of

CHUNK = 200  # posts read and analysed between two turns of the event loop

_BREAK = " | "  # no query has this word, so no phrase runs from one part of a post into another
_read_poll = msgspec.json.Decoder(Poll).decode
_read_attachments = msgspec.json.Decoder(list[Attachment]).decode


def documents_of(rows: Sequence[Row], languages: set[str]) -> list[Document]:
    """Adds the languages that it meets to `languages`."""
    documents = []
    for id, author_id, visibility, text, warning, sensitive, tag, reply_to_id, poll, media in rows:
        language = language_of(tag)
        languages.add(language)
        words, stems, pairs = terms_of(text, language)
        marks = [keys.author(author_id), keys.language(language), pairs]
        if "#" in text or "://" in text or "＃" in text:
            marks += _entity_keys(text)
        if visibility:
            marks.append(keys.NOT_PUBLIC)
        if reply_to_id:
            marks.append(keys.REPLY)
        if sensitive:
            marks.append(keys.SENSITIVE)
        others = [warning] if warning else []
        if poll:
            marks.append(keys.POLL)
            others += _read_poll(poll).options
        if media:
            marks.append(keys.MEDIA)
            others += [each.description for each in _read_attachments(media)]
        for other in others:
            more_words, more_stems, pairs = terms_of(other, language)
            words, stems = f"{words}{_BREAK}{more_words}", stems + more_stems
            marks.append(pairs)
        documents.append(Document(id, words, stems, " ".join(marks)))
    return documents


def _entity_keys(text: str) -> list[str]:
    return [
        keys.tag(tag_key(entity.value)) if entity.kind is Kind.TAG else keys.LINK
        for entity in find_entities(text)
        if entity.kind is not Kind.MENTION
    ]
