"""What requests cost over HTTP."""

from bench.load import drive
from bench.processes import bare_server
from bench.report import Report
from bench.session import HOME, Session

_SECONDS = 3
_HOME_LIMIT = 12


def requests(rig, seed):
    with bare_server() as bare:
        report = Report(bare)
        report.heading("Requests, with the CPU of web process, worker, Valkey and PostgreSQL")
        with rig.serving() as target:
            session = Session(target, rig.tokens, _SECONDS, seed)
            homes = session.reads(HOME)
            report.row("Home page, nothing cached", session.once(homes))
            report.row("Warm home page", session.warm(homes), _HOME_LIMIT)
            report.row("The same, one at a time", drive(target, homes, _SECONDS, connections=1))
        with rig.serving() as target:
            session = Session(target, rig.tokens, _SECONDS, seed)
            report.row("Home page, cached in Valkey only", session.once(homes))
            mix = session.mix(8000)
            report.row("Home pages with 5% writes", session.once(mix))
            report.row("Like", session.once(session.likes(2000)))
            report.row("Post", session.once(session.posts(2000)))
        with rig.serving(celebrity_threshold=0) as target:
            session = Session(target, rig.tokens, _SECONDS, seed)
            report.row("Warm home page, pure pull", session.warm(homes))
        report.close()
