"""Every page: in light on a desktop, and in dark on a phone."""

from tests.support.furnished import furnish
from tests.support.site import DESKTOP, PHONE, accessibility_faults

_OPEN_ALL = "document.querySelectorAll('details:not(.menu)').forEach(each => each.open = true)"
# Loading axe anew would take half of the time, so only a page with its own script is gone to.
_SHOW_IN_PLACE = """async address => {
    const response = await fetch(address, {headers: {accept: "text/html"}});
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.scripts.length > 1 || document.scripts.length > 1) return false;
    const sheets = root => [...root.querySelectorAll("[rel=stylesheet]")].slice(1);
    sheets(document).forEach(sheet => sheet.remove());
    await Promise.all(sheets(page).map(({href}) => new Promise(onload => document.head.append(
        Object.assign(document.createElement("link"), {rel: "stylesheet", href, onload})))));
    document.title = page.title;
    document.body.replaceWith(page.body);
    return true;
}"""
# What a rule does that was meant for another page's class of the same name.
_CRUSHED = """() => [...document.querySelectorAll("main .text")]
    .filter(text => text.offsetWidth && text.offsetWidth < 100).map(text => text.outerHTML)"""
_CHANGES_WITH_LOOKS = ["color-contrast", "target-size", "scrollable-region-focusable", "link-name"]


def test_axe_finds_nothing_and_nothing_is_wider_than_a_phone(site):
    stops = site.run(furnish(site.server))
    tabs = {person: site.open("/about", person.id and person) for person in set(stops.values())}
    faults = {}
    for address, person in stops.items():
        page = tabs[person]
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light", reduced_motion="reduce")
        if not page.evaluate(_SHOW_IN_PLACE, address):
            page.goto(address)
        page.evaluate(_OPEN_ALL)
        faults[address] = accessibility_faults(page)
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        faults[address] += accessibility_faults(page, _CHANGES_WITH_LOOKS)
        faults[address] += [f"crushed: {html[:150]}" for html in page.evaluate(_CRUSHED)]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults[address].append("wider than a phone")
    found = [f"{address}: {fault}" for address in faults for fault in faults[address]]
    assert not found, "\n".join(found)
