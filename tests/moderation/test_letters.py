from chirrup.actions.moderation.appeals import appeal_strike
from chirrup.model.accounts import Standing
from tests.support.mail import Mailbox
from tests.support.staff import moderator, sanction


async def test_decisions_reach_those_who_cannot_log_in(start_server):
    with Mailbox() as mailbox:
        server = await start_server(smtp_url=mailbox.url)
        mod = await moderator(server, email="mod@example.org")
        ada = await server.person("ada", email="ada@example.org", standing=Standing.PENDING)

        async def letter():
            await server.settle()
            [message] = await mailbox.collect(server)
            assert message["to"] == "ada@example.org"
            return message.get_content()

        await mod.do(f"admin/accounts/{ada.id}/approve")
        assert "approved" in await letter()
        await sanction(mod, ada, "suspend", text="Too many otters")
        assert "Too many otters" in await letter()
        [strike] = await mod.get(f"chirrup/admin/accounts/{ada.id}/strikes")
        await appeal_strike(server.core, int(ada.id), int(strike["id"]), "They are cute")
        await mod.do(f"chirrup/admin/appeals/{strike['id']}/approve")
        assert "appeal was approved" in await letter()
        assert await ada.home() == []
