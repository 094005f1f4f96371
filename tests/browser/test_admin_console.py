from playwright.sync_api import expect

from chirrup.model.accounts import Role
from tests.support.site import PHONE, accessibility_faults


def test_an_admin_tries_a_rule_and_sees_its_catch_arrive_on_the_dashboard(site):
    admin, author = site.person("rule_keeper", role=Role.ADMIN), site.person("rule_breaker")
    author.post("Buy Zorblax today")
    page = site.open("/admin/rules", admin, viewport=PHONE)
    page.get_by_role("link", name="Add rules").first.click()
    page.get_by_label("Or a file").set_input_files(
        {"name": "words.txt", "mimeType": "text/plain", "buffer": b"zorblax\r\nquuxcoin\r\n"}
    )
    page.get_by_label("When a post matches").select_option("hold")
    page.get_by_role("button", name="Try on recent posts").click()
    expect(page.get_by_text("Buy Zorblax today")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("Added 2 rules")).to_be_visible()

    page.clock.install()
    page.goto("/admin")
    to_review = page.locator('.tile[href="/admin/queue"] .figure')
    before = int(to_review.inner_text())
    author.post("More ＺＯＲＢＬＡＸ")
    page.clock.fast_forward(5000)
    expect(to_review).to_have_text(str(before + 1))
    page.clock.resume()
    assert accessibility_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.context.set_offline(True)
    page.clock.fast_forward(5000)
    expect(page.get_by_text("Not answering")).to_be_visible()
