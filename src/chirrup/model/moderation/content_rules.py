"""What admins do not want written on their server, and what happens when it is."""

from enum import StrEnum

import msgspec

MAX_RULES = 100_000
MAX_PATTERNS = 2000
MAX_VALUE = 1000
MAX_NOTICE = 300


class RuleKind(StrEnum):
    WORD = "word"  # or a phrase
    PATTERN = "pattern"
    DOMAIN = "domain"
    LINK = "link"


class RuleAction(StrEnum):
    """From the mildest to the strictest."""

    REPORT = "report"
    LABEL = "label"
    HOLD = "hold"
    REJECT = "reject"


class ContentRule(msgspec.Struct, array_like=True, gc=False):
    id: int
    kind: RuleKind
    value: str
    action: RuleAction = RuleAction.REPORT
    notice: str = ""  # the label's text, or what a refused author is told
    enabled: bool = True
    direct_messages: bool = False
    key: str = ""  # the same for every spelling of the value
