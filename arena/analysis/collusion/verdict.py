"""Runs every check on every pair, and decides which pairs to flag."""

from collections import defaultdict
from collections.abc import Iterator
from math import sqrt
from statistics import NormalDist

from msgspec import Struct

from arena.analysis.collusion import favours, signals
from arena.analysis.collusion.matches import Sample
from arena.analysis.collusion.moves import Moves
from arena.analysis.collusion.signs import CHECKS, Check, Sign
from arena.analysis.collusion.turns import Answers, Bidding, Bids
from arena.perudo.rules import Rules

# The chance that luck takes any check of any pair over the bar. It is well under the 5% of honest
# tournaments that may have a flag, since bots that learn are not quite even-handed.
_ERROR = 0.02
_LEAST_STAKE = 0.005  # for each shared game, which is roughly half a point of win rate
_RETURNED = 2.0  # the score at which a favour counts as returned


class Finding(Struct, frozen=True):
    """One check's sign of a favour, or two if the favour is returned."""

    signs: tuple[Sign, ...]
    score: float
    large: bool  # It is above the floors.
    flagged: bool


class Case(Struct, frozen=True):
    pair: tuple[int, int]
    findings: list[Finding]  # the strongest first


def bar(pairs: int) -> float:
    """Give the score that a flag needs, which rises with the number of pairs (Bonferroni)."""
    return -NormalDist().inv_cdf(_ERROR / (2 * max(pairs, 1) * len(CHECKS)))


def cases(sample: Sample, rules: Rules) -> list[Case]:
    """List each pair with any sign of a favour, the strongest case first."""
    found: dict[tuple[int, int], dict[Check, list[Sign]]] = defaultdict(lambda: defaultdict(list))
    for giver, matches in sample.matches.items():
        for sign in _signs(Moves(giver, matches, rules)) if matches else ():
            if sign.receiver in sample.suspects:
                found[min(giver, sign.receiver), max(giver, sign.receiver)][sign.check].append(sign)
    needed, every = bar(len(sample.shared)), []
    for pair, by_check in found.items():
        findings = [
            _finding(signs, sample.shared[pair], needed)
            for both_ways in by_check.values()
            for signs in _groupings(both_ways)
        ]
        every.append(Case(pair, sorted(findings, key=_strength, reverse=True)))
    return sorted(every, key=lambda case: _strength(case.findings[0]), reverse=True)


def _signs(moves: Moves) -> Iterator[Sign]:
    bidding = Bidding(moves)
    for ending in (False, True):
        answers, bids = Answers(moves, bidding, ending), Bids(moves, ending)
        yield from favours.in_answers(moves, answers, ending)
        yield from favours.in_bids(moves, bids, ending)
        if not ending:
            yield from signals.in_moves(moves, bidding, answers, bids)
    yield from favours.in_endings(moves)
    yield from favours.in_forfeits(moves)


def _groupings(signs: list[Sign]) -> Iterator[tuple[Sign, ...]]:
    yield from ((sign,) for sign in signs)
    if sum(sign.check.may_be_mutual and sign.score >= _RETURNED for sign in signs) == 2:
        yield tuple(signs)


def _finding(signs: tuple[Sign, ...], shared_games: int, needed: float) -> Finding:
    score = sum(sign.score for sign in signs) / sqrt(len(signs))
    large = (
        sum(sign.size for sign in signs) / len(signs) >= signs[0].check.floor
        and sum(sign.stake for sign in signs) >= _LEAST_STAKE * shared_games
    )
    return Finding(signs, score, large, flagged=large and score >= needed)


def _strength(finding: Finding) -> tuple[bool, float]:
    return finding.flagged, finding.score
