"""The models that rank For you: which serves whom, promoting and rolling back."""

from chirrup.actions import ranking_models
from chirrup.model.ranking import Stage
from chirrup.store.ranking import models
from chirrup.web.routing import Access, page
from chirrup.web.visit import Visit


@page("GET", "/admin/models", Access.ADMIN)
async def list_models(visit: Visit) -> None:
    found = await models(visit.core.db)
    numbers = {model.stage: model.number for model in found}
    live, canary = numbers.get(Stage.LIVE), numbers.get(Stage.CANARY)
    visit.render("console/models.html", models=found[::-1], live=live, canary=canary)


@page("POST", "/admin/models/{id}/promote", Access.ADMIN, form=list_models)
async def promote_model(visit: Visit, id: int) -> None:
    await ranking_models.promote(visit.core, id, visit.viewer.id)
    visit.redirect("/admin/models", f"Model {id} is live.")


@page("POST", "/admin/models/{id}/roll_back", Access.ADMIN, form=list_models)
async def roll_back_model(visit: Visit, id: int) -> None:
    await ranking_models.roll_back(visit.core, visit.viewer.id, expected=id)
    visit.redirect("/admin/models", f"Model {id} is withdrawn.")
