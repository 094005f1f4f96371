"""For stories about ranked feeds."""

from tests.support.server import ids

FOR_YOU, TOP, CATCH_UP = (f"chirrup/feeds/{name}" for name in ("for_you", "top", "catch_up"))
WEIGHTS = "chirrup/feeds/weights"


async def ranked(reader, feed=FOR_YOU, **params):
    await reader.server.settle()
    return ids(await reader.get(feed, **params))


async def why(reader, status, **params):
    await reader.server.settle()
    return await reader.get(f"chirrup/statuses/{status['id']}/why", **params)


async def signal(reader, status, name, **params):
    signals = (await why(reader, status, **params))["signals"]
    return next(each["value"] for each in signals if each["name"] == name)
