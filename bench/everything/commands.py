"""Runs each command as a process of its own, on a loaded network."""

import os
import re
import shlex
import subprocess
import time

from typer.main import get_command

from bench.everything.meter import Cost
from bench.processes import CHIRRUP, chirrup_server, environment
from chirrup.cli.app import app
from chirrup.model.packages import import_all
from tests.support.images import PIXEL_GIF

# In this order. `{id}` is the last id that one of them printed.
_QUICK = """
    account create {name} --password not-a-secret --email {name}@example.com
    account password {name} --password still-no-secret
    account email {name} new.{name}@example.com
    account reset-second-factor {name}
    account role {name} moderator
    account invite {name}
    account pending
    account suspend {name}
    account restore {name}
    token {name}
    export {name} {scratch}/archive.zip
    import archive {name} {scratch}/archive.zip
    import csv {name} following {scratch}/follows.csv
    import network --follows {scratch}/follows.tsv
    account delete {name} --yes
    rule add Share
    rule list
    rule remove {id}
    announcement add Hello
    announcement list
    announcement remove {id}
    emoji add {scratch}/dot.gif
    emoji list
    emoji remove dot
    document privacy {scratch}/follows.csv
    trend hide '#cats'
    trend restore '#cats'
    trend list
    log status
    log retry
    log rewind notifications --minutes 1
    search status
    model list
    moderation status
"""
# These read all the data.
_WHOLE = """
    doctor
    verify
    rebuild
    backup {scratch}/backup.zip
    restore {scratch}/backup.zip --data {scratch}/restored
    search rebuild
"""
_IDLE_SECONDS = 10


def all_commands():
    def names(command, *path):
        if not hasattr(command, "commands"):
            return [" ".join(path)]
        return [each for word, sub in command.commands.items() for each in names(sub, *path, word)]

    import_all("chirrup.cli.commands")
    return [f"chirrup {name}" for name in names(get_command(app))]


def measure_commands(data, scratch, *, with_whole):
    """Each is run once, so it has only a cold cost."""
    values = {"name": f"timed{time.time_ns() // 10**6}", "scratch": scratch}
    (scratch / "dot.gif").write_bytes(PIXEL_GIF)
    (scratch / "follows.csv").write_text("Account address\nomnivore\n")
    (scratch / "follows.tsv").write_text(f"follower\tfollowee\n{values['name']}\tomnivore\n")
    costs, names = {"chirrup serve": _serve(data)}, all_commands()
    for line in filter(None, map(str.strip, (_QUICK + _WHOLE * with_whole).splitlines())):
        cost, output = _run(data, shlex.split(line.format(**values)))
        values["id"] = [values.get("id"), *re.findall(r"\b\d{17,}\b", output)][-1]
        if cost:
            costs[next(name for name in names if f"chirrup {line} ".startswith(f"{name} "))] = cost
        else:
            print(f"FAILED: chirrup {line}: {output[-300:]}")
    return costs


def _run(data, arguments):
    started = time.monotonic()
    with subprocess.Popen(
        [*CHIRRUP, *arguments],
        env=environment({"data": data}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read()
        _, process.returncode, used = os.wait4(process.pid, 0)
    note = f"{time.monotonic() - started:.1f} s"
    cost = Cost(cold=(used.ru_utime + used.ru_stime) * 1e6, note=note)
    return None if process.returncode else cost, output


def _serve(data):
    with chirrup_server({"data": data}) as target:
        cold = target.cpu_seconds()
        time.sleep(3)  # the search index's checksums are read once, soon after the start
        before = target.settled_cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        idle = (target.cpu_seconds() - before) / _IDLE_SECONDS
        note = f"ready in {target.start_seconds:.1f} s, {target.own_megabytes():.0f} MB"
        return Cost(cold=cold * 1e6, note=f"{note}, {idle:.1%} of a core when idle")
