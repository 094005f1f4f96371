"""The server's own description tells the truth about its routes."""

import pytest
from jsonschema import Draft202012Validator

from chirrup.api.openapi import describe_api
from chirrup.api.routing import Access, all_routes
from tests.support.contract import problem_with, route_of
from tests.support.server import URL
from tests.support.tour import Tour


@pytest.fixture(scope="module")
def description():
    """With entities closed, so that a member that is not described is a fault."""
    described = describe_api(URL)
    for schema in described["components"]["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False
    return described


def problems_in(responses, description):
    found = {}
    for response in responses:
        method, (path, _) = response.request.method, route_of(response.request)
        operation = description["paths"][path][method.lower()]
        if problem := problem_with(response, description, operation):
            found[f"{method} {path}"] = problem
    return found


async def test_every_route_answers_as_it_is_described(server, description):
    tour = await Tour(server).build()
    await tour.undo()
    answered = {
        f"{response.request.method} {route_of(response.request)[0]}"
        for response in tour.responses
        if response.status_code == 200
    }
    missed = {route.name for route in all_routes()} - answered
    assert not missed, "add these to tests/support/tour.py"
    assert not problems_in(tour.responses, description)


async def test_every_route_asks_for_the_token_that_is_described(server, description):
    stranger = await server.person("stranger", scopes=["push"])
    refusals = []
    for route in all_routes():
        path = route.path.format(**dict.fromkeys(route.path_fields, 1))
        security = description["paths"][route.path][route.method.lower()]["security"]
        if security and {} not in security:
            refusals.append(await server.anonymous.call(route.method, path))
            assert refusals[-1].status_code == 401, route.name
        if any(option.get("OAuth2") for option in security):
            refusals.append(await stranger.call(route.method, path))
            assert refusals[-1].status_code == 403, route.name
    assert not problems_in(refusals, description)


def test_no_change_to_an_account_is_free_of_scopes():
    writes = [each for each in all_routes() if each.method != "GET" and each.access is Access.USER]
    assert [route.name for route in writes if not route.scope] == []


async def test_the_published_description_is_well_formed(server):
    published = await server.anonymous.get("/api/openapi.json")
    operations = [each for path in published["paths"].values() for each in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(all_routes())
    Draft202012Validator.check_schema({"$defs": published["components"]["schemas"]})

    read = published["paths"]["/api/v1/statuses"]["get"]
    assert [parameter["name"] for parameter in read["parameters"]] == ["id[]"]
    assert read["security"] == [{"OAuth2": ["read"]}, {"OAuth2": ["read:statuses"]}, {}]
    body = published["paths"]["/api/v1/statuses"]["post"]["requestBody"]["content"]
    language = Draft202012Validator(body["application/json"]["schema"]["properties"]["language"])
    assert (language.is_valid("pt-BR"), language.is_valid("Portuguese")) == (True, False)
