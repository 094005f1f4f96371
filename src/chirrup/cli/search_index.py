"""Chooses the search engine."""

import hashlib

from chirrup.cli.database import is_cluster
from chirrup.core import Core
from chirrup.model.settings import Settings

FOLDER_NAME = "search"


def search_advice(settings: Settings) -> list[str]:
    if is_cluster(settings) and not settings.opensearch_url:
        return [
            "Posts cannot be searched, as this cluster has no OpenSearch: set "
            "CHIRRUP_OPENSEARCH_URL. Accounts and hashtags are still found."
        ]
    return []


def attach_search_index(core: Core, identity: str) -> None:
    """`identity` tells this server's data from another's, and from a copy of it."""
    settings = core.settings
    if settings.opensearch_url:
        from chirrup.backends.opensearch import OpenSearchIndex

        prefix = f"chirrup-{hashlib.sha256(identity.encode()).hexdigest()[:12]}-"
        core.search_index = OpenSearchIndex(settings.opensearch_url, prefix)
    elif not is_cluster(settings):
        from chirrup.backends.tantivy.index import TantivyIndex

        core.search_index = TantivyIndex(settings.data / FOLDER_NAME)
    if core.search_index:
        core.closing.push_async_callback(core.search_index.close)
