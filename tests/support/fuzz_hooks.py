"""Loaded by Schemathesis: mixes real values into most requests, to get them past the checks."""

import json
import random
from pathlib import Path

import schemathesis

# `fields`: for the start of a path, such as `/api/v1/lists/`, path fields that name something.
# `bodies`: for a route, bodies that it accepted.
_REAL = json.loads(Path("real.json").read_text())
_STATUSES, _ACCOUNTS = "/api/v1/statuses/", "/api/v1/accounts/"
_SINGLE = dict.fromkeys(("in_reply_to_id", "quoted_status_id", "status_id"), _STATUSES)
_SINGLE |= {"account_id": _ACCOUNTS}
_SEVERAL = {"account_ids": [_ACCOUNTS], "id[]": [_ACCOUNTS, _STATUSES]}


@schemathesis.hook
def before_call(context, case, kwargs):
    dice = random.Random(repr((case.path, case.path_parameters, case.query, case.body)))
    if dice.random() < 0.1:
        return

    def real_fields(start):
        return dice.choice(_REAL["fields"][start])

    if case.path_parameters:
        real = real_fields(case.path.partition("{")[0])
        case.path_parameters.update({k: v for k, v in real.items() if k in case.path_parameters})
    for given in (case.query, case.body):
        for name in list(given) if isinstance(given, dict) else ():
            if name in _SINGLE:
                given[name] = real_fields(_SINGLE[name])["id"]
            elif name in _SEVERAL and isinstance(given[name], list):
                given[name] += [real_fields(start)["id"] for start in _SEVERAL[name]]
    accepted = _REAL["bodies"].get(f"{case.method.upper()} {case.path}")
    if accepted and isinstance(case.body, dict) and dice.random() < 0.6:
        some = {name: value for name, value in case.body.items() if dice.random() < 0.4}
        case.body = dice.choice(accepted) | some
