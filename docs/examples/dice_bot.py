"""Answers each mention with a roll of a die.  Usage: TOKEN=... python dice_bot.py SERVER_URL"""

import os
import random
import sys
import time

from mastodon import Mastodon

server = Mastodon(api_base_url=sys.argv[1], access_token=os.environ["TOKEN"])
server.account_update_credentials(bot=True)

while True:
    for mention in server.notifications(types=["mention"]):
        if not mention.account.bot:  # or two bots would talk for ever
            server.status_reply(
                mention.status,  # the reply is as private as the question
                f"You rolled {random.randint(1, 6)}",
                untag=True,
                idempotency_key=f"roll-{mention.status.id}",  # a second try posts nothing
            )
        server.notifications_dismiss(mention.id)
    time.sleep(5)
