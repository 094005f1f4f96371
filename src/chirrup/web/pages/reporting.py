"""Reporting a post or an account."""

from chirrup.actions.moderation.reports import file_report, scene_for_reporting
from chirrup.api.params import Id, Params
from chirrup.api.routes.reports import NewReport
from chirrup.model.errors import Invalid
from chirrup.model.paging import Span
from chirrup.model.viewer import ANONYMOUS
from chirrup.reads.account_posts import Choice, account_timeline
from chirrup.reads.accounts import active_account
from chirrup.reads.scene import Scene
from chirrup.reads.site import current_rules
from chirrup.web.routing import page
from chirrup.web.visit import Visit

_OFFERED = 10  # of the account's latest posts


class Subject(Params, frozen=True):
    post: Id | None = None
    account: Id = 0


@page("GET", "/report")
async def report_form(visit: Visit, params: Subject) -> None:
    scene = scene_for_reporting(visit.core, visit.viewer)
    post = await scene.original(params.post) if params.post else None
    account = await active_account(visit.core, post.account_id if post else params.account)
    if account.id == visit.viewer.id:
        raise Invalid("You cannot report yourself.")
    if account.id in visit.viewer.blocked_by:
        # A post can name someone whom it is kept from, so the form shows only the open ones.
        scene = Scene(visit.core, ANONYMOUS)
        post = await scene.one(post.id) if post else None
    latest = await account_timeline(scene, account.id, Span(_OFFERED), Choice(exclude_boosts=True))
    visit.render(
        "moderation/reporting.html",
        account=account,
        post=post,
        others=[each for each in latest.items if not post or each.id != post.id],
        rules={rule.id: rule.text for rule in await current_rules(visit.core)},
    )


@page("POST", "/report")
async def send_report(visit: Visit, params: NewReport) -> None:
    what = (params.status_ids, params.comment, params.category, params.rule_ids)
    await file_report(visit.core, visit.viewer, params.account_id, *what)
    visit.redirect("/home", "Thank you. The moderators will look at your report.")
