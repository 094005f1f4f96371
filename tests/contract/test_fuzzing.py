"""Schemathesis against a real server. `FUZZ_EXAMPLES=100` makes it a long run."""

import asyncio
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from chirrup.api.routing import JSON, all_routes
from tests.support.contract import route_of
from tests.support.process import Process
from tests.support.tour import Tour

IS_LONG = "FUZZ_EXAMPLES" in os.environ
OPTIONS = {
    "checks": "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance",
    "phases": "coverage,fuzzing" if IS_LONG else "fuzzing",
    "max-examples": os.environ.get("FUZZ_EXAMPLES", 2),
    "seed": os.environ.get("FUZZ_SEED", 1),
    "generation-database": "none",
    "generation-with-security-parameters": "false",
    "suppress-health-check": "all",
    "max-redirects": 0,
}
REMOVING = "^DELETE |/(accept|clear|dismiss|block|mute|unfollow|remove_from_followers)$"
# A long run removes things last, so that the other routes still find them.
PASSES = [[f"--{how}-name-regex={REMOVING}"] for how in ("exclude", "include")] if IS_LONG else [[]]


def real_values(tour):
    fields, bodies = defaultdict(list), defaultdict(list)
    for request in (response.request for response in tour.responses):
        path, named = route_of(request)
        known = fields[path.partition("{")[0]]
        if named not in known:
            known.append(named)
        if request.headers.get("content-type") == JSON:
            bodies[f"{request.method} {path}"].append(json.loads(request.content))
    fields["/api/v1/suggestions/"] = fields["/api/v1/accounts/"]
    fields["/api/v1/featured_tags/"] = [{"id": tour.featured["id"]}]
    return {"fields": fields, "bodies": bodies}


def fuzz(url, token, selection, folder):
    endless = [route.path for route in all_routes() if route.media_type == "text/event-stream"]
    hooks = Path(__file__).parents[1] / "support" / "fuzz_hooks.py"
    return subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/openapi.json"),
            *(f"--url={url}", f"--header=Authorization: Bearer {token}", *selection),
            *(f"--{name}={value}" for name, value in OPTIONS.items()),
            *(f"--exclude-path={path}" for path in endless),
        ],
        cwd=folder,
        env=os.environ | {"SCHEMATHESIS_HOOKS": str(hooks)},
    ).returncode


async def test_no_request_makes_the_server_fail(server, tmp_path):
    tour = await Tour(server).build()
    (tmp_path / "real.json").write_text(json.dumps(real_values(tour)))
    settings = {name: value for name, value in server.settings.items() if name != "url"}
    with Process(settings) as process:
        exit_codes = {
            await asyncio.to_thread(fuzz, process.url, tour.alice.token, selection, tmp_path)
            for selection in PASSES
        }
    assert "Traceback" not in process.output()
    assert exit_codes == {0}
