"""Games as a flat table."""

from collections.abc import Iterable, Iterator
from typing import Any

from arena.perudo.bidding import chance, count_face, count_held
from arena.perudo.moves import ForfeitEnd, Round
from arena.records import GameRecord, each_of


def moves(records: GameRecord | Iterable[GameRecord]) -> list[dict[str, Any]]:
    """Give a flat dict for each move, with the same keys in all, as `pandas.DataFrame` takes."""
    return [
        {"record": index, **row}
        for index, record in enumerate(each_of(records))
        for finished in record.rounds
        for row in _rows(record, finished)
    ]


def _rows(record: GameRecord, finished: Round) -> Iterator[dict[str, Any]]:
    bids, end, hands, palifico = finished.bids, finished.end, finished.hands, finished.palifico
    total = sum(map(len, hands))
    for number, move in enumerate((*bids, end)):
        seat, hand = move.seat, hands[move.seat]
        # A call is about the bid before it.
        bid = None if isinstance(move, ForfeitEnd) else bids[min(number, len(bids) - 1)]
        count = bid and count_face(hands, bid.face, palifico)
        yield {
            "game": record.id,
            "round": finished.round,
            "move": number,
            "seat": seat,
            "bot": record.bots[seat],
            "action": end.type if move is end else "bid",
            "quantity": bid and bid.quantity,
            "face": bid and bid.face,
            "say": move.say,
            "fault": end.fault if move is end else None,
            "hand": " ".join(map(str, sorted(hand))),
            "dice": len(hand),
            "total_dice": total,
            "palifico": palifico,
            "held": bid and count_held(hand, bid.face, palifico),
            "chance": bid and chance(bid.quantity, bid.face, hand, total, palifico),
            "count": count,
            "lost_die": number >= len(bids) - 1 and end.loser == seat,
            "place": record.places[seat],
        }
