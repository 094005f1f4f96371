"""`make cluster`: a cluster on this machine, to try. Its data goes when it stops."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress

from bench.services.postgres import Postgres
from bench.services.valkey import Valkey

_COMMAND = [sys.executable, "-m", "chirrup"]
_WORKERS = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", default="3000")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        primary = stack.enter_context(Postgres())
        settings = {
            "CHIRRUP_DATA": stack.enter_context(tempfile.TemporaryDirectory(prefix="chirrup-")),
            "CHIRRUP_URL": f"http://127.0.0.1:{port}",
            "CHIRRUP_LINK_CARDS": "off",
            "CHIRRUP_DATABASE_URL": primary.create_database("chirrup"),
            "CHIRRUP_REPLICA_URLS": stack.enter_context(Postgres(replica_of=primary)).url_of(
                "chirrup"
            ),
            "CHIRRUP_VALKEY_URL": stack.enter_context(Valkey()).url,
        }
        print("To run commands on this cluster from another shell:")
        for name, value in settings.items():
            print(f"  export {name}={shlex.quote(value)}", flush=True)
        environment = os.environ | settings
        create_admin = [*_COMMAND, "account", "create", "admin", "--admin"]
        subprocess.run(create_admin, env=environment, check=True)
        for arguments in [["worker"]] * _WORKERS + [["serve", "--port", port]]:
            process = stack.enter_context(subprocess.Popen(_COMMAND + arguments, env=environment))
            stack.callback(process.terminate)
        return process.wait()
    return 0


sys.exit(main())
