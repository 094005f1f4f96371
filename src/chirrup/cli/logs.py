"""The log of `serve` and `worker`: on standard error, as text or as JSON, and free of secrets."""

import json
import logging
import re
import sys
from typing import NoReturn
from urllib.parse import unquote

from msgspec.structs import asdict

from chirrup.model import clock
from chirrup.model.settings import Settings

_HIDDEN = "[hidden]"
_SECRET_WORDS = "token|secret|password"
_SECRET_SHAPES = (
    r"(?<=://)[^\s/]+(?=@)",
    r"(?<=[Bb]earer )[\w.~+/=-]{16,}",
    *(rf"(?<={word}=)[^\s&'\"]+" for word in _SECRET_WORDS.split("|")),
)
_SECRET_IN_ADDRESS = re.compile(r"(?<=://)[^:/@]*:([^/]+)@|password=([^&]+)")
_SHORTEST_SECRET = 8  # hiding a shorter one everywhere would garble words, and so give it away
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLOURS = {"WARNING": 33, "ERROR": 31, "CRITICAL": 31}
_QUIET_SECONDS = 10
_MOST_REMEMBERED = 1000

log = logging.getLogger("chirrup")


class Redactor:
    """Hides the secrets among the settings, and whatever is shaped like one."""

    def __init__(self, settings: Settings) -> None:
        secrets = set()
        for name, value in asdict(settings).items():
            if isinstance(value, str):
                found = ["".join(each) for each in _SECRET_IN_ADDRESS.findall(value)]
                secrets |= {*found, *map(unquote, found)}
                if re.search(f"({_SECRET_WORDS}|key)$", name):
                    secrets.add(value)
        known = [re.escape(each) for each in secrets if len(each) >= _SHORTEST_SECRET]
        self._pattern = re.compile("|".join([*_SECRET_SHAPES, *sorted(known, key=len)[::-1]]))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(_HIDDEN, text)


class _Lines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.is_json = settings.log_format == "json"
        self._redact = Redactor(settings)
        self._has_colour = sys.stderr.isatty()

    def format(self, record: logging.LogRecord) -> str:
        time, level = clock.iso(int(record.created * clock.SECOND)), record.levelname
        details = {"message": self._redact(record.getMessage().strip())}
        if record.exc_info:
            details["traceback"] = self._redact(self.formatException(record.exc_info))
        repeats = getattr(record, "repeats", 0)
        if self.is_json:
            head = {"time": time, "level": level.lower(), "logger": record.name}
            counted = {"repeats": repeats} if repeats else {}
            return json.dumps(head | {"process": record.process} | details | counted)
        if repeats:
            details["message"] += f" (and {repeats:,} more times)"
        # So that text from outside can neither pass for a line of the log nor steer a terminal.
        text = "\n".join(details.values()).replace("\n", "\n    ")
        text = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
        if self._has_colour and level in _COLOURS:
            level = f"\x1b[{_COLOURS[level]}m{level}\x1b[0m"
        return f"{time} {level} {text}"


class _Repeats(logging.Filter):
    """One trouble fails every request alike. It is told now and then, with a count."""

    def __init__(self) -> None:
        super().__init__()
        self._told: dict[tuple[str, object], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        key = record.getMessage(), record.exc_info and record.exc_info[0]
        told_at, record.repeats = self._told.get(key, (0.0, 0))
        if 0 <= record.created - told_at < _QUIET_SECONDS:
            self._told[key] = told_at, self._told[key][1] + 1
            return False
        if len(self._told) >= _MOST_REMEMBERED:
            self._told.clear()
        self._told[key] = record.created, 0
        return True


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(settings))
    handler.addFilter(_Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(settings.log_level.upper())  # below warnings, libraries tell of requests' contents
    logging.captureWarnings(True)
    sys.excepthook = lambda *failure: log.critical("Chirrup has failed", exc_info=failure)


def _is_json() -> bool:
    formats = [handler.formatter for handler in logging.root.handlers]
    return any(isinstance(each, _Lines) and each.is_json for each in formats)


def announce(news: str, *advice: str) -> None:
    """What a process says as it starts and stops: plainly, unless a program is reading."""
    if not _is_json():
        return print(news, *advice, sep="\n", flush=True)
    log.info(news)
    for line in advice:
        log.warning(line)
    return None


def give_up(reason: str) -> NoReturn:
    if not _is_json():
        sys.exit(f"chirrup: {reason}")
    log.critical(reason)
    sys.exit(1)
