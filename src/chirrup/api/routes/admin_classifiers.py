"""The classifiers' state, which moderators see, and their thresholds, which admins set."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict, replace

from chirrup.actions.moderation.classifiers import choose
from chirrup.api.call import Call
from chirrup.api.params import Params
from chirrup.api.routing import route
from chirrup.model.accounts import Role
from chirrup.model.entities.classifiers import Classifier, ClassifierStatus
from chirrup.model.errors import Forbidden, NotFound
from chirrup.model.moderation.classifiers import NAMES
from chirrup.reads.moderation import classifiers as reads
from chirrup.store.moderation.classifiers import setups

_PATH = "/api/v1/chirrup/admin/classifiers"


class ClassifierChanges(Params, frozen=True):
    enabled: bool | None = None
    review_at: float | None = None
    remove_at: Annotated[float | None, Meta(extra={"blank": 0})] = None
    direct_messages: bool | None = None


@route("GET", _PATH, "admin:read")
async def classifiers(call: Call) -> ClassifierStatus:
    if call.viewer.role < Role.MODERATOR:
        raise Forbidden("Only moderators and admins can see the classifiers")
    return await reads.status(call.core)


@route("PATCH", f"{_PATH}/{{id}}", "admin:write")
async def update_classifier(call: Call, params: ClassifierChanges, id: str) -> Classifier:
    """`id` is `toxicity`, `nudity` or `spam`. A `remove_at` of null, blank or 0 never removes."""
    if call.viewer.role < Role.ADMIN:
        raise Forbidden("Only admins can change the classifiers")
    if id not in NAMES:
        raise NotFound
    changes = {name: value for name, value in asdict(params).items() if value is not None}
    if params.remove_at == 0:
        changes["remove_at"] = None
    choice = replace((await setups(call.core.db))[id].choice, **changes)
    return reads.classifier_of(await choose(call.core, call.viewer.id, id, choice))
