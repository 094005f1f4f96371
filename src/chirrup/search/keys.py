"""The terms that stand for what a post is, rather than for what it says."""

NOT_PUBLIC = "is:hidden"
REPLY = "is:reply"
SENSITIVE = "is:sensitive"
MEDIA = "has:media"
POLL = "has:poll"
LINK = "has:link"


def author(account_id: int) -> str:
    return f"@{account_id}"


def language(code: str) -> str:
    return f"l:{code}"


def tag(key: str) -> str:
    return "#" + key.replace(" ", "_")  # folding turns a few letters into several words
