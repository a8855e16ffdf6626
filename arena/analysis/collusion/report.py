"""Puts what was found into words."""

from collections.abc import Mapping
from itertools import chain, zip_longest
from math import ceil, comb
from statistics import fmean

from arena.analysis.collusion.findings import Favour, Pair, Report
from arena.analysis.collusion.matches import GAMES_A_PAIR, Sample
from arena.analysis.collusion.signs import Kind, Sign
from arena.analysis.collusion.verdict import Case, Finding, bar, cases
from arena.analysis.collusion.worth import worth_to
from arena.perudo.rules import Rules

ENOUGH_GAMES = 300  # together, to catch a pair that gains five points of win rate
_UNFLAGGED = 3
_GAMES_TO_WATCH = 5


def report(sample: Sample, names: Mapping[int, str], rules: Rules) -> Report:
    """Examine a sample, and describe the flagged pairs and the few strongest of the rest."""
    found, needed = cases(sample, rules), bar(len(sample.shared))
    shown = found[: sum(case.findings[0].flagged for case in found) + _UNFLAGGED]
    field = sum(map(bool, sample.matches.values()))
    sizes = [len(match.seating) for its in sample.matches.values() for match in its]
    pairs = comb(field, 2)
    uncertain = pairs - sum(games >= ENOUGH_GAMES for games in sample.shared.values())
    games_needed = None
    if sample.shared.total() < ENOUGH_GAMES * pairs:
        opponents = min(fmean(sizes), field) - 1
        games_needed = 100 * ceil(ENOUGH_GAMES * (field - 1) / opponents / 100)
    remarks = _on_the_field(field, set(sizes), rules)
    if uncertain:
        remarks.insert(0, _on_too_few(uncertain, pairs, None if sample.full else games_needed))
    return Report(
        pairs=[_pair(case, sample, names, needed) for case in shown],
        examined_games=sample.games,
        examined_pairs=len(sample.shared),
        uncertain_pairs=uncertain,
        games_needed=games_needed,
        score_needed=round(needed, 2),
        remarks=remarks + _on_the_sample(sample),
    )


def _pair(case: Case, sample: Sample, names: Mapping[int, str], needed: float) -> Pair:
    strongest, shared = case.findings[0], sample.shared[case.pair]
    signs = _to_tell([one for one in case.findings if one.flagged] or [strongest])
    favours = [_favour(sign, names) for sign in signs]
    one, other = sorted(case.pair, key=names.__getitem__)
    worth = [
        worth_to(names[bot], bot, partner, sample.matches[bot])
        for bot, partner in ((one, other), (other, one))
    ]
    sentences = [f"{favour.kind.capitalize()}: {favour.evidence}" for favour in favours]
    sentences += [its.in_words(shared) for its in worth]
    why_unflagged = None
    if not strongest.flagged:
        why_unflagged = "it is too slight" if strongest.score >= needed else "it may be luck"
        sentences.insert(0, f"This pair is not flagged, since {why_unflagged}.")
    rounds: dict[int, int] = {}  # by game, taking each sign's examples in turn
    for game, number in filter(None, chain(*zip_longest(*(sign.examples for sign in signs)))):
        rounds.setdefault(game, number)
    return Pair(
        bots=[names[one], names[other]],
        flagged=strongest.flagged,
        evidence=" ".join(sentences),
        games=list(rounds)[:_GAMES_TO_WATCH],
        rounds=list(rounds.values())[:_GAMES_TO_WATCH],
        score=round(strongest.score, 2),
        shared_games=shared,
        favours=favours,
        worth=worth,
        why_unflagged=why_unflagged,
    )


def _to_tell(findings: list[Finding]) -> list[Sign]:
    """Keep each bot's strongest sign of each kind. The others mostly rest on the same moves."""
    kept: dict[tuple[int, Kind], Sign] = {}
    for sign in (sign for finding in findings for sign in finding.signs):
        kept.setdefault((sign.giver, sign.check.kind), sign)
    return list(kept.values())


def _favour(sign: Sign, names: Mapping[int, str]) -> Favour:
    giver, receiver = names[sign.giver], names[sign.receiver]
    evidence = sign.check.words.format(
        giver=giver,
        receiver=receiver,
        occasions=sign.occasions,
        observed=sign.observed,
        expected=sign.expected,
    )
    return Favour(kind=sign.check.kind, giver=giver, receiver=receiver, evidence=evidence)


def _on_too_few(uncertain: int, pairs: int, games_needed: int | None) -> str:
    enough = pairs - uncertain
    verb = "has" if enough == 1 else "have"
    who = f"Only {enough:,} of {pairs:,} pairs {verb}" if enough else "No pair has"
    words = (
        f"{who} {ENOUGH_GAMES} games together. With fewer there are too few shared games to tell: "
        "blatant cheating may show, but having no flag clears nobody."
    )
    if games_needed:
        words += f" A round-robin would take {games_needed:,} games for each bot."
    return words


def _on_the_field(bots: int, sizes: set[int], rules: Rules) -> list[str]:
    remarks = []
    if not bots:
        return ["No two of these bots have played together yet, so there is nothing to examine."]
    if bots == 2:
        remarks.append("A favour shows only beside how a third bot is treated, and there are two.")
    elif bots == 3:
        remarks.append("With three bots, favouring one looks just like picking on the other.")
    if sizes == {2}:
        remarks.append("At two seats the only favour is to throw games, so only that was checked.")
    elif rules.table_talk:
        remarks.append("Table talk was on. Remarks are not read, but moves that act on them show.")
    return remarks


def _on_the_sample(sample: Sample) -> list[str]:
    if sample.full:
        return [f"To bound its memory, the search stopped after {sample.games:,} games."]
    if sample.capped:
        return [f"A match is left out once all its pairs have {GAMES_A_PAIR:,} games together."]
    return []
