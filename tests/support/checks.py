"""`verify` and `rebuild`, on the caches of a server in the test's own process."""

from chirrup.derived.checks import audit


async def differences(server):
    core = server.core
    asked = audit.Audit(core, await audit.sample_accounts(core, 100))
    return [each.description for check in audit.all_checks() async for each in check.find(asked)]


async def rebuild(server):
    """What could not be repaired."""
    outcomes = audit.rebuild(audit.Audit(server.core))
    return [description async for _, _, left in outcomes for description in left]
