"""A report, a moderator who never touches the mouse, and an appeal."""

from playwright.sync_api import expect

from chirrup.model.accounts import Role
from tests.support.site import PHONE, accessibility_faults
from tests.support.staff import check


def test_a_moderator_works_the_queue_from_the_keyboard(site):
    mod = site.person("queue_mod", role=Role.MODERATOR)
    author, reader = site.person("queue_author"), site.person("queue_reader")
    doubtful, harmless, rude = (author.post(text) for text in ("Doubtful", "Harmless", "Rude"))
    for status in (doubtful, harmless):
        site.run(check(site.server, "flag_post", status))

    reporting = site.open(f"/report?post={rude['id']}", reader, viewport=PHONE)
    reporting.get_by_label("It is illegal").check()
    assert accessibility_faults(reporting) == []
    reporting.get_by_role("button", name="Send report").click()
    expect(reporting.get_by_text("Thank you")).to_be_visible()

    page = site.open(f"/admin/queue?account={author.id}", mod)
    current, keys = page.locator(".case:focus"), page.keyboard

    def decide(key, then_on):
        with page.expect_navigation():
            keys.press(key)
        expect(current).to_contain_text(then_on)

    expect(current).to_contain_text("Rude")
    assert accessibility_faults(page) == []
    decide("a", then_on="Doubtful")
    decide("u", then_on="Rude")
    keys.press("t")
    keys.type("No insults, please")
    keys.press("Escape")
    decide("r", then_on="Doubtful")
    keys.press("j")
    decide("a", then_on="Doubtful")
    keys.press("n")
    keys.type("This is disputed")
    keys.press("Escape")
    keys.press("n")
    expect(page.get_by_text("All clear")).to_be_visible()
    shown = reader.get(f"accounts/{author.id}/statuses")
    assert [each.get("moderation", {}).get("notice") for each in shown] == [
        None,
        "This is disputed",
    ]

    standing = site.open("/settings/standing", author, java_script_enabled=False)
    expect(standing.get_by_text("No insults, please")).to_be_visible()
    standing.get_by_text("Appeal", exact=True).click()
    standing.get_by_label("Why was this a mistake?").fill("It was a joke")
    standing.get_by_role("button", name="Send appeal").click()
    expect(standing.get_by_text("Appeal pending")).to_be_visible()
