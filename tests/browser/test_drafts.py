from playwright.sync_api import expect


def test_a_draft_outlives_a_lost_answer_and_never_becomes_a_private_message(site):
    writer = site.person("unlucky")
    page = site.open("/compose", writer)
    text = page.get_by_label("Your post")
    text.fill("Only once")
    page.route("**/compose", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Post", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    page.goto("/compose?visibility=direct")
    expect(text).to_be_empty()
    expect(page.get_by_label("Who can see it")).to_have_value("direct")
    page.goto("/compose")
    page.get_by_role("button", name="Post", exact=True).click()
    expect(page.locator(".toast")).to_have_text("Posted.")
    assert len(writer.get(f"accounts/{writer.id}/statuses")) == 1
