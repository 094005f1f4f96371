"""Short ways to say what somebody has been told."""


async def told(person, *, settle=True, **params):
    """The type and the actor's name of each notification, newest first."""
    if settle:
        await person.server.settle()
    found = await person.get("notifications", **params)
    return [(each["type"], each["account"]["username"]) for each in found]


async def groups(person, **params):
    await person.server.settle()
    return (await person.get("/api/v2/notifications", **params))["notification_groups"]


async def unread(person, version=1, **params):
    return (await person.get(f"/api/v{version}/notifications/unread_count", **params))["count"]
