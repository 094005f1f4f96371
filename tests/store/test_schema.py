import pytest

from chirrup.model.errors import Invalid
from chirrup.store import schema


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Makes this Chirrup one version newer, with this migration."""
    (tmp_path / "next").mkdir()
    versions = [*schema._VERSIONS, tmp_path / "next"]

    def release(sql):
        (tmp_path / "next" / "change.sql").write_text(sql)
        monkeypatch.setattr(schema, "_VERSIONS", versions)
        monkeypatch.setattr(schema, "CURRENT_VERSION", len(versions))

    return release


async def test_an_upgrade_runs_once_and_keeps_the_data(server, release):
    ada = await server.person("ada")
    status = await ada.post()
    release("CREATE TABLE news (id BIGINT); INSERT INTO news VALUES (1);")
    for _ in range(2):
        await server.restart()
    assert await server.core.db.column("SELECT id FROM news") == [1]
    assert await ada.home() == [status]


async def test_an_upgrade_that_fails_changes_nothing(server, release):
    db = server.core.db
    before = await db.column("SELECT version FROM schema_versions")
    release("CREATE TABLE news (id BIGINT); INSERT INTO nowhere VALUES (1);")
    with pytest.raises(Exception, match="nowhere"):
        await schema.migrate(db)
    assert not await db.has_table("news")
    assert await db.column("SELECT version FROM schema_versions") == before


async def test_data_from_a_newer_version_is_refused(server, start_server):
    sql = "INSERT INTO schema_versions (version) VALUES ($1)"
    await server.core.write(0, lambda tx: tx.execute(sql, schema.CURRENT_VERSION + 1))
    with pytest.raises(Invalid, match="Upgrade Chirrup"):
        await start_server()
