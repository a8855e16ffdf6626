"""Public names for owners from a roster. They are drawn by lot, so they give nobody away."""

import secrets
from collections.abc import Iterator
from itertools import count, product

# None of these could be taken for a remark on its bearer.
_FIRST = """
    amber arctic autumn azure bronze cedar cobalt copper coral cosmic crimson desert emerald forest
    glacier golden granite harbour indigo island jade lunar maple meadow misty ocean onyx orchid
    polar prairie quartz river saffron silver solar summit teal tundra velvet willow
"""
_SECOND = """
    albatross antelope beaver bison caribou cheetah condor crane dolphin eagle egret elk falcon
    finch gazelle gecko heron ibex ibis jaguar kestrel koala lark lynx marten moose narwhal ocelot
    oriole osprey otter owl panther pelican penguin puffin raven salmon swift wren
"""


def aliases() -> Iterator[str]:
    """Give aliases such as "amber-otter" without end, and none of them twice."""
    pairs = ["-".join(words) for words in product(_FIRST.split(), _SECOND.split())]
    secrets.SystemRandom().shuffle(pairs)
    yield from pairs
    yield from (f"{pair}-{number}" for number in count(2) for pair in pairs)
