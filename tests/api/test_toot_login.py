import os
import subprocess
import sys

import httpx

from tests.support.login import PASSWORD, LoginPage
from tests.support.process import Process


def start_toot(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-u", "-m", "toot", *arguments],
        env=os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def finish(toot, typed=""):
    output, _ = toot.communicate(typed, timeout=60)
    assert toot.returncode == 0, output
    return output


def test_toot_logs_in_posts_and_reads_its_home_timeline(new_store, tmp_path):
    with Process(new_store()) as server, httpx.Client(base_url=server.url) as browser:
        ada = server.client(server.token("ada", "--password", PASSWORD))
        bob = server.client(server.token("bob"))
        status = bob.post("statuses", data={"status": "Bonjour #café"}).json()
        ada.post(f"accounts/{status['account']['id']}/follow")

        with start_toot(tmp_path, "login", "--instance", server.url) as login:
            address = next(line for line in login.stdout if "/oauth/authorize" in line).strip()
            page = LoginPage(browser.get(address).text)
            code = LoginPage(browser.post(page.action, data=page.filled("ada")).text).code
            assert "Successfully logged in" in finish(login, f"n\n{code}\n")
        assert f"{server.url}/@ada/" in finish(start_toot(tmp_path, "post", "Hello @bob"))
        home = finish(start_toot(tmp_path, "timelines", "home", "--no-pager"))

    assert home.index("Hello @bob") < home.index("Bonjour #café")
