from prometheus_client.parser import text_string_to_metric_families

from chirrup.model.accounts import Role
from tests.support.server import Person


async def test_health_needs_no_token(server):
    assert (await server.anonymous.get("/health"))["status"] == "ok"


async def test_metrics_are_for_admins_and_the_metrics_token(server, start_server):
    guarded = await start_server(metrics_token="scrape-me")
    for reader, status in [
        (server.anonymous, 401),
        (Person(server, None, None, " "), 401),
        (Person(server, None, None, "scrape-me"), 401),
        (Person(guarded, None, None, "scrape-me"), 200),
        (await server.person("member", ["admin:read"]), 403),
        (await server.person("narrow", role=Role.ADMIN), 403),
        (await server.person("admin", ["admin:read"], role=Role.ADMIN), 200),
    ]:
        assert (await reader.call("GET", "/metrics")).status_code == status


async def test_metrics_count_requests_by_route_and_name_nobody(server):
    admin = await server.person("ada", ["read", "admin:read"], role=Role.ADMIN)

    async def profile_reads():
        text = (await admin.call("GET", "/metrics")).text
        assert admin.id not in text
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == "chirrup_request_seconds_count"
            and sample.labels["route"] == "/api/v1/accounts/{id}"
        )

    before = await profile_reads()
    for _ in range(3):
        await admin.get(f"accounts/{admin.id}")
    assert await profile_reads() == before + 3
