"""Hands one message to the mail server."""

import asyncio
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Any
from urllib.parse import urlsplit

from chirrup.model.errors import Unavailable
from chirrup.model.mail import Relay, parse_relay
from chirrup.model.settings import Settings

LONGEST_SECONDS = 45


class Undeliverable(Unavailable):
    """The mail server will never take it."""


def connection_options(relay: Relay) -> dict[str, Any]:
    return {
        "hostname": relay.host,
        "port": relay.port,
        "username": relay.username,
        "password": relay.password,
        "use_tls": relay.uses_tls,
        "start_tls": relay.starts_tls,
    }


async def send_mail(settings: Settings, recipient: str, subject: str, text: str) -> None:
    import aiosmtplib

    relay = parse_relay(settings.smtp_url)
    host = urlsplit(settings.url).hostname
    sender = settings.mail_from or f"notifications@{host}"
    try:
        message = EmailMessage()
        message["From"] = Address(_one_line(settings.title), *sender.rsplit("@", 1))
        message["To"] = recipient
        message["Subject"] = _one_line(subject)
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2])
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text, cte="quoted-printable")
        async with asyncio.timeout(LONGEST_SECONDS):
            await aiosmtplib.send(
                message,
                sender=sender,
                recipients=[recipient],
                **connection_options(relay),
                local_hostname=sender.rpartition("@")[2],
            )
    except aiosmtplib.SMTPRecipientsRefused as error:
        code = error.recipients[0].code
        kind = Undeliverable if code >= 500 else Unavailable
        raise kind(f"The mail server refused the recipient with {code}") from None
    except aiosmtplib.SMTPResponseException as error:
        # Not its words, which can quote the message or the login.
        raise Unavailable(
            f"The mail server answered {error.code} ({type(error).__name__})"
        ) from None
    except (aiosmtplib.SMTPException, OSError) as error:
        raise Unavailable(f"Mail cannot be sent: {error or type(error).__name__}") from None
    except ValueError:
        raise Undeliverable("The address cannot be written in a message") from None


def _one_line(text: str) -> str:
    return " ".join(text.split())
