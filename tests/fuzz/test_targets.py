import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS, spliced


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_keeps_its_promises_or_refuses(name):
    target = TARGETS[name]
    for seed in target.seeds:  # one that was refused would lead nowhere
        target.check(seed.decode() if target.takes_text else seed)
    pieces = st.builds(bytes.__mul__, st.sampled_from(target.pieces), st.sampled_from((1, 2, 50)))
    edits = st.tuples(st.integers(0, 2048), st.integers(0, 4), pieces)

    @settings(max_examples=25)
    @given(st.sampled_from(target.seeds), st.lists(edits, min_size=1, max_size=3))
    def holds(seed, edits):
        target.run(spliced(seed, edits))

    holds()
