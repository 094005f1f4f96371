"""English words for who people are. Models learn from abuse that these words are abusive."""

import re

_KINDS = """
    gay lesbian bisexual homosexual queer lgbt\\w* trans transgender non-?binary female male
    black white asian african arab latin[aox] hispanic mexican indian chinese immigrant refugee
    muslim jewish christian catholic hindu sikh buddhist atheist disabled deaf blind autistic
"""
_GROUPS = """
    gays lesbians bisexuals homosexuals women men
    blacks whites asians africans arabs latin[ao]s hispanics mexicans indians immigrants refugees
    muslims jews christians catholics hindus sikhs buddhists atheists
"""
_IDENTITY = re.compile(
    rf"\b(?:({'|'.join(_GROUPS.split())})|{'|'.join(_KINDS.split())})\b", re.IGNORECASE
)


def about_anyone(text: str) -> str:
    """The same thing, said of no group. Slurs stay."""
    return _IDENTITY.sub(lambda found: "people" if found[1] else "local", text)
