"""English contractions, which people type with and without their apostrophe."""

# Not those that spell another word without it, such as we'll, it's and she'd.
_SPELLINGS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't could've might've must've should've
    would've i'm i've you'd you'll you're you've he'd he's she's it'd it'll we've they'd they'll
    they're they've that'd that'll that's there's here's what's what're where's who'd who'll who's
    who've how's y'all o'clock ma'am
"""
_SPLIT = [tuple(each.split("'")) for each in _SPELLINGS.split()]

# From the words of either spelling to those of the other.
OTHER_SPELLING: dict[tuple[str, ...], tuple[str, ...]] = {
    **{parts: ("".join(parts),) for parts in _SPLIT},
    **{("".join(parts),): parts for parts in _SPLIT},
}
