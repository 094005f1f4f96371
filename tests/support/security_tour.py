"""The tour's stops for passwords, e-mail, the second factor and logins."""

from msgspec.structs import replace

from chirrup.actions.security.oauth import issue_token
from tests.support.login import PASSWORD, sign_up, switch_on_totp
from tests.support.mail import Mailbox

ACCOUNT = "chirrup/account"


async def visit_security(server):
    core, usual = server.core, server.core.settings
    with Mailbox() as mailbox:
        core.settings = replace(usual, smtp_url=mailbox.url)
        _, sam = await sign_up(server, "sam_secure", "typo@example.com")
        await sam.do("emails/confirmations", email="sam@example.com")
        await sam.do("chirrup/emails/confirm", key=await mailbox.key(server, "sam@example.com"))
        await _look_after(sam)
        await sam.do("chirrup/password_resets", email="sam@example.com")
        key = await mailbox.key(server, "sam@example.com")
        await sam.do("chirrup/password_resets/finish", key=key, new_password=PASSWORD)
    core.settings = usual


async def _look_after(sam):
    own_id = int((await sam.get("accounts/verify_credentials"))["id"])
    _, other = await issue_token(sam.server.core, own_id, None, ("read",))
    await sam.get(f"{ACCOUNT}/logins")
    await sam.do(f"{ACCOUNT}/logins/{other.id}/revoke", password=PASSWORD)
    await sam.do(f"{ACCOUNT}/logins/revoke_others", password=PASSWORD)
    await sam.do(f"{ACCOUNT}/email", password=PASSWORD, email="new@example.com")
    await sam.do(f"{ACCOUNT}/password", password=PASSWORD, new_password=PASSWORD)
    _, codes = await switch_on_totp(sam)
    await sam.get(f"{ACCOUNT}/security")
    renewed = await sam.do(f"{ACCOUNT}/recovery_codes", password=PASSWORD, code=codes[0])
    await sam.do(f"{ACCOUNT}/totp/disable", password=PASSWORD, code=renewed["recovery_codes"][0])
