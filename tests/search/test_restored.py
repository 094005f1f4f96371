from tests.support.server import ids


async def test_a_restored_cluster_indexes_its_posts_again(server, postgres):
    ada = await server.person("ada")
    kept = await ada.post("A heron")
    await server.run_jobs()
    url = server.settings["database_url"]
    postgres.run("pg_dump", "--format=custom", "--file=searched", url)
    await ada.delete(kept)
    await ada.post("Another heron")
    await server.run_jobs()
    await server.stop()
    postgres.run("pg_restore", "--clean", "--single-transaction", f"--dbname={url}", "searched")

    await server.start()
    await server.run_jobs()
    found = await ada.get("/api/v2/search", q="heron", type="statuses")
    assert ids(found["statuses"]) == [kept["id"]]
