from chirrup.actions.moderation.suspension import restore_account, suspend_account


async def suspend(person):
    await suspend_account(person.server.core, int(person.id))


async def restore(person):
    await restore_account(person.server.core, int(person.id))
