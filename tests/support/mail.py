"""A real SMTP server on loopback, and codes as an authenticator app makes them."""

import base64
import email
import email.policy
import hmac
import re

from aiosmtpd.controller import Controller

from bench.services.service import free_port
from chirrup.derived.mail import send_outbox
from chirrup.model import clock


class Mailbox:
    """For a `with` block. The options are those of aiosmtpd's controller."""

    def __init__(self, **options):
        self.messages = []
        self.refusals = []  # the answers to the next messages; `{}` quotes the text
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail", **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *exception):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if self.refusals:
            return self.refusals.pop(0).format(" ".join(message.get_content().split()))
        assert envelope.rcpt_tos == [message["to"]]
        self.messages.append(message)
        return "250 OK"

    async def collect(self, server):
        """Has the server send its outbox, and returns what arrived."""
        await send_outbox(server.core)
        arrived, self.messages = self.messages, []
        return arrived

    async def key(self, server, recipient):
        [link] = [
            link_in(each)
            for each in await self.collect(server)
            if each["to"] == recipient and link_in(each)
        ]
        return link.rpartition("/")[2]


def link_in(message):
    found = re.search(r"http\S+/[0-9a-f]{64}", message.get_content())
    return found and found[0]


def totp(secret, steps_ahead=0):
    """RFC 6238, apart from the library that the server uses."""
    counter = (clock.now() // 30_000 + steps_ahead).to_bytes(8)
    mac = hmac.digest(base64.b32decode(secret), counter, "sha1")
    return f"{(int.from_bytes(mac[mac[-1] & 15 :][:4]) & 0x7FFFFFFF) % 10**6:06}"
