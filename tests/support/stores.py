"""Empty stores for the deployment under test."""

import pytest


@pytest.fixture
def new_store(tmp_path_factory):
    """Makes the settings that name a new, empty store."""
    return lambda: {"data": tmp_path_factory.mktemp("data")}
