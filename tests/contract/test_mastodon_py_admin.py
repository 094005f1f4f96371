"""Mastodon.py's calls for reports and admins, unchanged, against a real server."""

import asyncio

from mastodon import Mastodon

from chirrup.model.accounts import Standing
from tests.support.process import Process
from tests.support.staff import admin


def moderate(url, boss_token, bob_token, ada_id, status_id):
    boss, bob = (Mastodon(access_token=each, api_base_url=url) for each in (boss_token, bob_token))
    filed = bob.report(ada_id, [status_id], "Spam", category="spam")
    [report] = boss.admin_reports()
    assert (report.id, report.statuses[0].id) == (filed.id, status_id)
    assert boss.admin_report_assign(report).assigned_account.username == "admin"
    assert boss.admin_report_resolve(report).action_taken
    assert not boss.admin_report_reopen(report).action_taken
    boss.admin_account_moderate(ada_id, "silence", report_id=report, text="No spam")
    assert boss.admin_reports() == []
    assert [each["username"] for each in boss.admin_accounts_v1(status="silenced")] == ["ada"]
    assert not boss.admin_account_unsilence(ada_id).silenced
    one, other = boss.admin_accounts_v2(status="pending")
    assert boss.admin_account_approve(one).approved
    assert boss.admin_account_reject(other).username == other.username
    block = boss.admin_create_canonical_email_block("a@example.org")
    assert boss.admin_test_canonical_email_block("A+b@example.org")[0].id == block.id
    assert boss.admin_create_ip_block("192.0.2.1", "sign_up_block").ip == "192.0.2.1/32"
    boss.admin_delete_email_domain_block(boss.admin_create_email_domain_block("spam.example").id)


async def test_mastodon_py_moderates(server):
    boss, (ada, bob) = await admin(server), await server.people("ada bob")
    for name in ("cy", "di"):
        await server.person(name, standing=Standing.PENDING)
    status = await ada.post()
    with Process(server.settings) as process:
        await asyncio.to_thread(moderate, process.url, boss.token, bob.token, ada.id, status["id"])
