"""Reviews one bot over many games."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from arena.analysis.review.caveats import caveats
from arena.analysis.review.findings import Choice, CostlyMove, Kind, Review, Totals
from arena.analysis.review.memory import latest_first
from arena.analysis.review.pricing import Priced, priced_moves
from arena.analysis.review.reasons import kind_of, reason_for
from arena.perudo.moves import Bid, Dudo, Move, PlacedBid
from arena.records import GameRecord


def review(
    name: str,
    games: Iterable[GameRecord],
    *,
    worst: int,
    version: int | None = None,
    enough_games: int | None = None,
    enough_moves: int | None = None,
) -> Review:
    """Price a bot's moves in games that come latest first, and keep the `worst`."""
    by_dice: dict[int, Totals] = defaultdict(Totals)
    costliest: list[CostlyMove] = []
    unsure: dict[str, None] = {}
    played = forfeits = moves = mistakes = 0
    for in_match in latest_first(games):
        game = in_match.record
        seats = [
            seat
            for seat, seated in enumerate(game.bots)
            if seated == name and version in (None, game.versions[seat])
        ]
        if not seats:
            continue
        if not in_match.known:
            unsure["Games that break the rules were left out. `arena verify` names them."] = None
            continue
        played += 1
        forfeits += sum(bool(one.end.fault) and one.end.seat in seats for one in game.rounds)
        unsure |= dict.fromkeys(caveats(game.rules, len(game.bots)))
        for move in (move for seat in seats for move in priced_moves(in_match, seat)):
            moves += 1
            mistakes += move.is_mistake
            _add(by_dice[len(move.view.dice)], move)
            if move.cost and (len(costliest) < worst or (worst and move.cost > costliest[-1].cost)):
                found = [*costliest, _costly(game.id, move)]
                costliest = heapq.nlargest(worst, found, key=lambda one: one.cost)
        if played == enough_games or (enough_moves and moves >= enough_moves):
            break
    by_kind: Counter[Kind] = Counter()
    for part in by_dice.values():
        by_kind.update(part.by_kind)
    return Review(
        name=name,
        games=played,
        forfeits=forfeits,
        moves=moves,
        mistakes=mistakes,
        mean_cost=by_kind.total() / (moves or 1),
        by_kind=dict(by_kind.most_common()),
        by_dice=dict(sorted(by_dice.items(), reverse=True)),
        worst=costliest,
        caveats=list(unsure),
    )


def _add(totals: Totals, move: Priced) -> None:
    totals.moves += 1
    if move.cost:
        kind = kind_of(move)
        totals.cost += move.cost
        totals.by_kind[kind] = totals.by_kind.get(kind, 0) + move.cost


def _costly(game: int, move: Priced) -> CostlyMove:
    view, bid = move.view, move.view.bid
    return CostlyMove(
        game=game,
        round=view.round,
        move=len(view.bids),
        played=_choice(move.played.move),
        better=_choice(move.better.move),
        cost=move.cost,
        kind=kind_of(move),
        reason=reason_for(move),
        seat=view.seat,
        dice=view.dice,
        dice_counts=view.dice_counts,
        palifico=view.palifico,
        facing=PlacedBid(bid.seat, bid.quantity, bid.face) if bid else None,  # with no remark
    )


def _choice(move: Move) -> Choice:
    if isinstance(move, Bid):
        return Choice("bid", move.quantity, move.face)
    return Choice("dudo" if isinstance(move, Dudo) else "calza")
