"""Runs every check, and prints what each finds."""

import asyncio
import logging
from collections import Counter
from pathlib import Path

from chirrup.cli.doctor import database, machine, services
from chirrup.cli.doctor.findings import Check, Finding, Level, problem
from chirrup.cli.logs import Redactor
from chirrup.model.errors import Refusal
from chirrup.model.settings import Settings, load_settings

_CHECKS: dict[str, Check] = {
    "settings": machine.check_settings,
    "disk": machine.check_disk,
    "database": database.check_database,
    "replicas": database.check_replicas,
    "valkey": services.check_valkey,
    "search": services.check_search,
    "media": services.check_media,
    "mail": services.check_mail,
}
_PATIENCE_SECONDS = 60


def examine(data: Path | None) -> Counter[Level]:
    logging.disable()  # each failure is a finding, and need not be told twice
    try:
        settings = load_settings(data)
    except (Refusal, OSError) as error:
        _show("settings", problem(str(error), "Nothing else can be checked until that is right."))
        return Counter([Level.PROBLEM])
    return asyncio.run(_examine(settings))


async def _examine(settings: Settings) -> Counter[Level]:
    redact = Redactor(settings)
    told: set[Finding] = set()
    levels: Counter[Level] = Counter()
    for subject, check in _CHECKS.items():
        findings, failures = await _run(check, settings)
        # One cause, such as half a cluster, stops several checks alike.
        for finding in findings + [each for each in failures if each not in told]:
            _show(subject, finding._replace(text=redact(finding.text)))
            levels[finding.level] += 1
        told.update(failures)
    return levels


async def _run(check: Check, settings: Settings) -> tuple[list[Finding], list[Finding]]:
    """What it found, and what stopped it."""
    findings = []
    is_reading_a_file = check is database.check_database and not settings.database_url
    try:
        async with asyncio.timeout(None if is_reading_a_file else _PATIENCE_SECONDS):
            async for finding in check(settings):
                findings.append(finding)
    except TimeoutError:
        return findings, [problem(f"It gave no answer in {_PATIENCE_SECONDS} s.")]
    except (Refusal, OSError) as error:
        return findings, [problem(str(error))]
    return findings, []


def _show(subject: str, finding: Finding) -> None:
    print(f"{finding.level:8} {finding.subject or subject:11} {finding.text}", flush=True)
    if finding.remedy:
        print(f"{'':20} {finding.remedy}", flush=True)
