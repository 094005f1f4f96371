from playwright.sync_api import expect

from tests.support.login import PASSWORD
from tests.support.mail import totp
from tests.support.site import PHONE, accessibility_faults, press


def test_a_newcomer_joins_adds_a_second_factor_and_logs_in_elsewhere(site):
    desk = site.open("/signup")
    desk.get_by_label("Username").fill("newcomer")
    desk.get_by_label("E-mail").fill("newcomer@example.com")
    desk.get_by_label("Password").fill(PASSWORD)
    desk.get_by_label("I agree").check()
    press(desk, "Create account")
    desk.wait_for_url("**/welcome")

    desk.goto("/settings/security")
    desk.get_by_role("link", name="Turn on").click()
    desk.get_by_label("Current password").fill(PASSWORD)
    press(desk, "Continue")
    secret = desk.locator("#key").inner_text().replace(" ", "")
    assert accessibility_faults(desk) == []
    desk.get_by_role("textbox", name="Code").fill(totp(secret))
    press(desk, "Turn on")
    with desk.expect_download() as download:
        desk.get_by_role("link", name="Download").click()
    codes = download.value.path().read_text().split()
    assert codes == desk.locator(".recovery-codes code").all_inner_texts()

    phone = site.open("/settings/sessions", viewport=PHONE, java_script_enabled=False)
    expect(phone.get_by_label("Username")).to_be_focused()
    for text, key in ("newcomer", "Tab"), (PASSWORD, "Enter"):
        phone.keyboard.insert_text(text)
        phone.keyboard.press(key)
    phone.get_by_role("textbox", name="Code").fill(codes[0])
    press(phone, "Log in")
    phone.locator(".safeguard").get_by_role("button", name="Log out").click()
    expect(phone.get_by_text("That login has ended")).to_be_visible()
    desk.goto("/settings/security")
    expect(desk.get_by_role("heading", name="Log in")).to_be_visible()
