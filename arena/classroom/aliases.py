"""Public names for owners from a roster. They are drawn by lot, so they give nobody away."""

import secrets
from collections.abc import Iterator
from itertools import count, product

# None of these could be taken for a remark on its bearer. They are short, to fit in a table.
_FIRST = """
    agate amber aspen azure beech birch brass cedar cloud coral dawn delta dune elm fern fjord flint
    frost hazel inlet iris ivory jade lake larch lunar maple mint moss oak ocean onyx opal pearl
    pine polar river sage solar teal
"""
_SECOND = """
    bison crane deer dove eagle egret eider elk emu finch fox gecko hare hawk heron ibex ibis kite
    kiwi koala lark lion llama lynx moose newt okapi orca oryx otter owl panda puma raven robin seal
    stork swan tern wren
"""


def aliases() -> Iterator[str]:
    """Give aliases such as "amber-otter" without end, and none of them twice."""
    pairs = ["-".join(words) for words in product(_FIRST.split(), _SECOND.split())]
    secrets.SystemRandom().shuffle(pairs)
    yield from pairs
    yield from (f"{pair}-{number}" for number in count(2) for pair in pairs)
