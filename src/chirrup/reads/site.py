"""The server's rules, documents and census, cached."""

from chirrup.backends.caches import Cached
from chirrup.core import Core
from chirrup.model import markup
from chirrup.model.site import Census, Document, DocumentKind, Rule
from chirrup.model.text import find_entities
from chirrup.store import site as store


async def _load_rules(core: Core, keys: list[int]) -> dict[int, list[Rule]]:
    return {0: await store.rules(core.db)}


async def _load_documents(core: Core, kinds: list[str]) -> dict[str, list[Document]]:
    return {kind: await store.versions(core.db, DocumentKind(kind)) for kind in kinds}


async def _load_census(core: Core, keys: list[int]) -> dict[int, Census]:
    return {0: await store.census(core.db)}


RULES = Cached("rules", list[Rule], _load_rules, megabytes=1, weigh=lambda rules: 500 * len(rules))
DOCUMENTS = Cached(
    "documents",
    list[Document],
    _load_documents,
    megabytes=8,
    weigh=lambda versions: sum(len(version.text) for version in versions),
)
CENSUS = Cached("census", Census, _load_census, megabytes=1, weigh=lambda census: 2000)


async def current_rules(core: Core) -> list[Rule]:
    return await core.load_one(RULES, 0) or []


async def versions_of(core: Core, kind: DocumentKind) -> list[Document]:
    """The newest first."""
    return await core.load_one(DOCUMENTS, kind.value) or []


def document_html(core: Core, version: Document) -> str:
    return markup.to_html(version.text, find_entities(version.text), (), core.settings.url)


async def latest_census(core: Core) -> Census:
    return await core.load_one(CENSUS, 0) or Census()
