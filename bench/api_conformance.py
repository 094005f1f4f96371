"""Checks the server's answers against the public OpenAPI description of Mastodon's API.

python -m bench.api_conformance ../shared/data/mastodon_openapi/schema.json
"""

import argparse
import asyncio
import copy
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from chirrup.api.routing import JSON, all_routes
from chirrup.model.oauth import OUT_OF_BAND
from tests.support.api_docs import listed_as_not_served
from tests.support.contract import problem_with, route_of
from tests.support.server import Server
from tests.support.tour import Tour

_LOGIN_PAGE = "/oauth/authorize"  # a page, so it is not in the route table


def _key(method, path):
    return f"{method.upper()} {re.sub(r'{[a-z_]+}', '{}', path)}"


async def _answers(folder):
    """The successful responses of a tour, by operation."""
    server = await Server(data=folder, contact_email="admin@example.com").start()
    try:
        tour = await Tour(server).build()
        await tour.undo()
        app = await server.anonymous.do("apps", client_name="Login", redirect_uris=OUT_OF_BAND)
        login = {"client_id": app["client_id"], "redirect_uri": OUT_OF_BAND}
        await server.anonymous.call("GET", _LOGIN_PAGE, response_type="code", **login)
    finally:
        await server.stop()
    answers = defaultdict(list)
    for response in tour.responses:
        if response.status_code == 200:
            path = (
                _LOGIN_PAGE if response.url.path == _LOGIN_PAGE else route_of(response.request)[0]
            )
            answers[_key(response.request.method, path)].append(response)
    return answers


def _corrected(public):
    """Without two mistakes, by which Mastodon's own answers would be invalid too."""
    corrected = copy.deepcopy(public)
    # Both kinds of quote require only `state`, so a quote is never exactly one of them.
    quote = corrected["components"]["schemas"]["Status"]["properties"]["quote"]
    quote["anyOf"] = quote.pop("oneOf")
    # The list of filters is described as one filter.
    filters = corrected["paths"]["/api/v1/filters"]["get"]["responses"]["200"]["content"][JSON]
    filters["schema"] = {"type": "array", "items": filters["schema"]}
    return corrected


def _operations(description):
    return {
        _key(method, path): operation
        for path, methods in description["paths"].items()
        for method, operation in methods.items()
    }


def _faults(description, served, answers):
    operations, faults = _operations(description), {}
    for name in served:
        problems = [problem_with(each, description, operations[name]) for each in answers[name]]
        if any(problems) or not problems:
            faults[name] = next(filter(None, problems), "never answered with 200")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("schema", type=Path)
    public = json.loads(parser.parse_args().schema.read_text(encoding="utf-8"))
    operations = _operations(public)
    routes = {_key(route.method, route.path) for route in all_routes()} | {f"GET {_LOGIN_PAGE}"}
    served = sorted(operations.keys() & routes)
    with TemporaryDirectory() as folder:
        answers = asyncio.run(_answers(Path(folder)))

    faults = _faults(_corrected(public), served, answers)
    listed = {_key(*name.split()) for name in listed_as_not_served()}
    misplaced = sorted(listed ^ (operations.keys() - routes))
    for name, problem in faults.items():
        print(f"invalid: {name}: {problem}")
    for name in misplaced:
        print(f"docs/api.md is wrong about whether this is served: {name}")
    with_schema = [name for name in served if operations[name]["responses"]["200"].get("content")]
    print(f"{len(served)} of {len(operations)} operations served")
    print(f"{len(with_schema)} of them have a body described; for the rest only the status counts")
    print(f"{len(served) - len(_faults(public, served, answers))} valid as described")
    print(f"{len(served) - len(faults)} valid once the description's two mistakes are corrected")
    sys.exit(bool(faults or misplaced))


if __name__ == "__main__":
    main()
