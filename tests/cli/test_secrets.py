import re

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.login import OUT_OF_BAND, PASSWORD
from tests.support.mail import Mailbox, link_in, totp
from tests.support.process import Process
from tests.support.waiting import until


async def test_no_secret_reaches_the_log_whatever_fails(new_store):
    store = new_store() | {"password_grant": "on"}
    with Mailbox() as mailbox, Process(store | {"smtp_url": mailbox.url}) as server:
        token = server.token("ada", "--email", "ada@example.com", "--password", PASSWORD)
        ada, secrets = server.client(token), [PASSWORD, token, "a wrong guess"]
        app = ada.post("apps", data={"client_name": "A", "redirect_uris": OUT_OF_BAND}).json()
        totp_secret = ada.post("chirrup/account/totp", data={"password": PASSWORD}).json()["secret"]
        proof = {"password": PASSWORD, "code": totp(totp_secret)}
        codes = ada.post("chirrup/account/totp/confirm", data=proof).json()["recovery_codes"]
        secrets += [app["client_secret"], totp_secret, *codes]
        grant = {name: app[name] for name in ("client_id", "client_secret")}
        grant |= {"grant_type": "password", "username": "ada", "otp": codes[0]}
        for password, status in ("a wrong guess", 400), (PASSWORD, 200):
            answer = ada.post(f"{server.url}/oauth/token", params=grant | {"password": password})
            assert answer.status_code == status
        with pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{server.port}/api/v1/streaming?access_token={token}x")

        await until(lambda: mailbox.messages, "the warning arrives")
        mailbox.refusals = ["554 Spam: {}"]
        for _ in range(2):
            ada.post("chirrup/password_resets", data={"email": "ada@example.com"})
        await until(lambda: len(mailbox.messages) == 2, "a link arrives")
        link = link_in(mailbox.messages[1])
        assert ada.get(server.url + link[link.index("/reset") :]).status_code == 200
    log = server.output() + (server.worker.output() if server.worker else "")
    assert "answered 554" in log
    assert [secret for secret in secrets if secret in log] == []
    assert not re.search("[0-9a-f]{32}", log)
