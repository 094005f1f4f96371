"""How pages put dates and amounts."""

from datetime import datetime

from chirrup.model import clock

_UNITS = (("d", clock.DAY), ("h", clock.HOUR), ("m", clock.MINUTE))


def date(iso: str) -> str:
    moment = datetime.fromisoformat(iso)
    return f"{moment.day} {moment:%b %Y}"


def age(iso: str) -> str:
    passed = clock.now() - clock.from_datetime(datetime.fromisoformat(iso))
    if passed >= 7 * clock.DAY:
        return date(iso)
    return next((f"{passed // size}{unit}" for unit, size in _UNITS if passed >= size), "now")


def amount(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
