"""Work for the demo's moderator: rules, a held post, reports, an appeal and a sign-up."""

from chirrup.actions.accounts import create_account
from chirrup.actions.moderation.appeals import appeal_strike
from chirrup.actions.moderation.content_rules import add_rule
from chirrup.actions.moderation.members import act_on_account
from chirrup.actions.moderation.reports import file_report
from chirrup.actions.profiles import update_profile
from chirrup.cli.demo.script import LOGIN, Line
from chirrup.cli.demo.stage import Stage
from chirrup.model.accounts import Standing
from chirrup.model.moderation.content_rules import ContentRule, RuleAction, RuleKind
from chirrup.model.moderation.strikes import Action
from chirrup.model.paging import Span
from chirrup.reads.site import current_rules
from chirrup.store.moderation import strikes

_RULES = (
    (RuleKind.WORD, "free money", RuleAction.HOLD, ""),
    (RuleKind.WORD, "miracle cure*", RuleAction.LABEL, "Health claims like this are unproven."),
    (RuleKind.DOMAIN, "prizes.example", RuleAction.REJECT, "That site steals passwords."),
)


async def write_rules(stage: Stage) -> None:
    for rule in _RULES:
        await add_rule(stage.core, await stage.id_of(LOGIN), ContentRule(0, *rule))


async def trip_a_rule(stage: Stage) -> None:
    """Innocently, so that there is something to release."""
    text = "Found four coins inside a toaster at the repair café. Free money, lightly browned."
    await stage.post(Line("hal", text))


async def warn_and_appeal(stage: Stage) -> None:
    core, caio = stage.core, await stage.id_of("caio")
    reason = "Please stop sending your game to people who have not asked for it."
    await act_on_account(core, await stage.id_of(LOGIN), caio, Action.WARN, reason)
    [strike] = await strikes.against(core.db, caio, Span(1))
    plea = "I sent it to three people, and all three had signed up to test it. One is my mother."
    await appeal_strike(core, caio, strike.id, plea)


async def report_a_spoiler(stage: Stage) -> None:
    text = "Finished the book club mystery. I never suspected the lighthouse keeper!"
    post_id = await stage.post(Line("tobi", text, visibility="unlisted"))
    rule = next(each for each in await current_rules(stage.core) if "spoil" in each.text)
    await file_report(
        stage.core,
        await stage.viewer("ines"),
        await stage.id_of("tobi"),
        [post_id],
        "I had forty pages to go. Could this have a content warning?",
        rule_ids=[rule.id],
    )


async def report_spam(stage: Stage) -> None:
    core = stage.core
    id = await create_account(core, "gullaway")
    await update_profile(core, id, {"display_name": "GullAway™ DEALS", "discoverable": False})
    pitch = "@marit TIRED of GULLS? Our ultrasonic sandwich shield is 90% OFF, today only!!!"
    post_id = await stage.post(Line("gullaway", pitch, visibility="unlisted"))
    comment = "Advertising out of the blue. Also, I am not tired of gulls."
    await file_report(core, await stage.viewer("marit"), id, [post_id], comment, "spam")


async def ask_to_join(stage: Stage) -> None:
    reason = "I keep the lighthouse, and I would like to clear my name."
    await create_account(
        stage.core, "maud", "maud@lighthouse.example", standing=Standing.PENDING, reason=reason
    )


# Each with how many hours ago it happens.
TROUBLE = {
    write_rules: 200,
    trip_a_rule: 1.3,
    warn_and_appeal: 9.5,
    report_a_spoiler: 14,
    report_spam: 6.5,
    ask_to_join: 4.6,
}
