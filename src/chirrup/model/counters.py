"""What is counted about posts and accounts."""

from enum import IntEnum


class Counter(IntEnum):
    LIKES = 1
    BOOSTS = 2
    REPLIES = 3  # public and unlisted ones: a count must not reveal the others
    QUOTES = 4  # likewise
    VOTERS = 5
    FOLLOWERS = 11
    FOLLOWING = 12
    POSTS = 13  # boosts too, but not direct posts
    FIRST_OPTION = 100  # votes for a poll's option n are counted under FIRST_OPTION + n
