"""One player's side of a round: the lines that it has met, and what it has learnt in each.

A node is a line with this player on turn, and an edge is one of its moves there. Nodes are added
as the opponent first plays into them, and until then the player calls dudo.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from arena.bot import Rules
from arena.perudo.bidding import legal_ranges
from sample_bots.champion.mind.book import CODES, LINES, MOST_DICE, Duel
from sample_bots.champion.mind.network import Array
from training.batch.position import counting
from training.hands import hands

# Memory is only taken as it is used, and the largest round needs under a third of this.
_EDGES = 3_000_000
# The opener has two first nodes. In one it opens as the book will, at the floor or above. In the
# other it may open lower, as an opponent might, or take what the first is worth.
ROOT, PROBE = 0, 1
_PROBE_MENU = 1  # No bid has this code.


class Side(NamedTuple):
    node_at: Array  # by line, its node plus one
    nodes: Array  # how many there are, in an array so that compiled code can change it
    line: Array  # by node
    first: Array  # by node, its first edge, which after any bid is dudo
    visits: Array
    worth: Array  # by node and hand, a running estimate of its value
    code: Array  # by edge
    played: Array  # by edge, whether any hand takes it now
    regret: Array  # by edge and hand
    policy: Array
    average: Array  # the sum of past policies, each weighed by the chance of coming here
    held: Array  # by face and hand
    has: Array  # by face, a count and hand: 1 if it holds that many, or else -1
    chances: Array  # by hand
    menus: Array  # by the standing bid, the codes of the moves, and then -1


def sides(duel: Duel) -> tuple[Side, Side]:
    opener, other = _side(duel, duel.opener), _side(duel, duel.other)
    _add(opener, 0, 0)
    _add(opener, 0, _PROBE_MENU)
    return opener, other


@njit(_nrt=False)
def node_for(side: Side, line: int) -> int:
    if not side.node_at[line]:
        side.node_at[line] = _add(side, line, line % CODES) + 1
    node: int = side.node_at[line] - 1
    return node


@njit(_nrt=False)
def after(line: int, code: int) -> int:
    return int((line * CODES + code) % LINES)


@njit(_nrt=False)
def _add(side: Side, line: int, menu: int) -> int:
    node: int = side.nodes[0]
    edge = side.first[node]
    if edge + CODES > len(side.code) or node + 2 > len(side.first):
        raise MemoryError
    side.nodes[0] += 1
    side.line[node], side.played[edge] = line, True
    for hand in range(len(side.chances)):
        side.policy[edge, hand] = 1
    for code in side.menus[menu]:
        if code >= 0:
            side.code[edge] = code
            edge += 1
    side.first[node + 1] = edge
    return node


def _side(duel: Duel, dice: int) -> Side:
    showing, chances = hands(dice)
    held, nodes = counting(showing, np.array(duel.palifico)), _EDGES // 4

    def by_hand(rows: int) -> Array:
        return np.zeros((rows, len(chances)), np.float32)

    return Side(
        node_at=np.zeros(LINES, np.int32),
        nodes=np.zeros(1, int),
        line=np.zeros(nodes, int),
        first=np.zeros(nodes, int),
        visits=np.zeros(nodes, int),
        worth=by_hand(nodes),
        code=np.zeros(_EDGES, int),
        played=np.zeros(_EDGES, bool),
        regret=by_hand(_EDGES),
        policy=by_hand(_EDGES),
        average=by_hand(_EDGES),
        held=np.ascontiguousarray(held, np.uint8),
        has=np.ascontiguousarray(
            np.where(held[:, None] >= np.arange(MOST_DICE + 2)[:, None], 1, -1), np.float32
        ),
        chances=chances.astype(np.float32),
        menus=_menus(duel),
    )


def _menus(duel: Duel) -> Array:
    total = duel.opener + duel.other

    def bids(standing: int) -> list[int]:
        spans = legal_ranges(Rules(), total, duel.palifico, standing // 6, standing % 6 + 1)
        return [q * 6 + span.face - 1 for span in spans for q in range(span.min, span.max + 1)]

    def high(codes: list[int]) -> list[int]:
        return [code for code in codes if code % 6 == 0 or code // 6 >= duel.floor]

    menus = {standing: [0, *high(bids(standing))] for standing in range(6, 6 * total + 6)}
    menus[0] = high(bids(0))
    menus[_PROBE_MENU] = [0, *(c for c in bids(0) if c % 6 and c // 6 == duel.floor - 1)]
    padded = np.full((CODES, CODES), -1)
    for standing, codes in menus.items():
        padded[standing, : len(codes)] = codes
    return padded
