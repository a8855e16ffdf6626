"""A game told round by round, for a person to read."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from arena import text
from arena.analysis.replay import ShownRound, shown_rounds
from arena.analysis.review.caveats import caveats
from arena.analysis.review.findings import Mark
from arena.cli import output
from arena.perudo import words
from arena.perudo.bidding import chance, count_held
from arena.perudo.moves import ForfeitEnd, Hand, PlacedBid, Round
from arena.perudo.options import describe_rules
from arena.records import GameRecord

_FACES = "⚀⚁⚂⚃⚄⚅"
_WIDEST_NAME = 24


def tell(match: Sequence[GameRecord], competition: str | None) -> None:
    """Tell the last game. A file's has no `competition`, but may have a tournament's number."""
    *earlier, record = match
    competition = competition or (f"tournament {record.tournament}" if record.tournament else None)
    where = f" of {competition}" if competition else ""
    output.say(
        f"Game {record.id}{where}: match {record.match}, "
        f"deal {record.deal}, {describe_rules(record.rules)}"
    )
    story = Story(record.bots, record.rules.dice)
    for finished, shown in zip(record.rounds, shown_rounds(record, earlier), strict=True):
        story.whole_round(finished, shown)
    story.ending(record.places)
    for caveat in caveats(record.rules, len(record.bots)):
        output.note(caveat)


class Story:
    def __init__(self, names: Sequence[str], most_dice: int) -> None:
        self._names = [text.one_line(name) for name in names]
        short = [output.shortened(name, _WIDEST_NAME) for name in self._names]
        self._labels = short if len(set(short)) == len(set(names)) else self._names
        self._width = max(map(cell_len, self._labels))
        self._most_dice = most_dice
        self._console = output.console()

    def whole_round(self, finished: Round, shown: ShownRound) -> None:
        total = sum(map(len, finished.hands))
        self.opening(finished.round, total, finished.palifico)
        self._chances(finished.hands, shown.chances_before)
        mistakes = {mark.move: mark for mark in shown.marks if mark.kind == "mistake"}
        for at, bid in enumerate(finished.bids):
            hand = finished.hands[bid.seat]
            self.bid(bid, chance(bid.quantity, bid.face, hand, total, finished.palifico))
            self._mark(mistakes.get(at))
        self.reveal(finished, mistakes.get(len(finished.bids)))
        for mark in shown.marks:
            if mark.kind != "mistake":
                self._mark(mark)

    def opening(self, number: int, total_dice: int, palifico: bool) -> None:
        self._print("")
        title = words.round_name(number).capitalize()
        remark = ", palifico: aces are not wild" if palifico else ""
        self._print(Text(f"{title}: {total_dice} dice{remark}", "bold"))

    def own_hand(self, hand: Hand, dice_counts: Sequence[int]) -> None:
        counts = zip(self._labels, dice_counts, strict=True)
        self._print(f"  Dice: {', '.join(f'{name} {count}' for name, count in counts if count)}")
        self._print(Text.assemble("  You hold ", self.dice(hand)))

    def bid(self, bid: PlacedBid, odds: float | None) -> None:
        claim = f"bids {words.bid(bid.quantity, bid.face)}"
        line = claim if odds is None else f"{claim:<15} {words.odds(odds):>4} likely"
        self._by(bid.seat, Text(line), bid.say)

    def reveal(self, finished: Round, mistake: Mark | None = None) -> None:
        end = finished.end
        if isinstance(end, ForfeitEnd):
            self._by(end.seat, Text(f"forfeits ({end.fault})", "bold red"))
            if end.message:
                self._print(f"  {text.one_line(end.message)}")
            face = None
        else:
            self._by(end.seat, Text(f"calls {end.type}!", "bold"), end.say)
            self._mark(mistake)
            face = finished.bids[-1].face
        for seat, hand in enumerate(finished.hands):
            if hand:
                self._by(seat, self.dice(hand, face, finished.palifico))
        self._print(f"  {words.verdict(finished, self._names, self._most_dice)}")

    def ending(self, places: Sequence[int]) -> None:
        order = [self._names[seat] for _, seat in sorted((p, at) for at, p in enumerate(places))]
        self._print("")
        self._print(Text(f"{order[0]} wins.", "bold"))
        self._print("  ".join(f"{place}. {name}" for place, name in enumerate(order, 1)))

    def dice(self, hand: Hand, face: int | None = None, palifico: bool = False) -> Text:
        """Draw each die's face and number, with those that count as `face` in brackets."""
        shown = Text()
        draws = self._console.encoding.startswith("utf")
        for die in sorted(hand):
            die_text = f"{_FACES[die - 1]} {die}" if draws else str(die)
            if face and count_held((die,), face, palifico):
                shown.append(f"[{die_text}]", "bold green")
            else:
                shown.append(f" {die_text} ")
        shown.rstrip()
        return shown

    def _chances(self, hands: Sequence[Hand], chances: Sequence[float]) -> None:
        if chances:
            seats = (seat for seat, hand in enumerate(hands) if hand)
            each = (f"{self._labels[seat]} {text.chance(chances[seat])}" for seat in seats)
            self._print(Text(f"  Chance of winning: {', '.join(each)}", "dim"))

    def _mark(self, mark: Mark | None) -> None:
        if mark:
            whose = "" if mark.kind == "mistake" else f" for {self._labels[mark.seat]}"
            said = Text.assemble((f"{mark.kind.capitalize()}{whose}:", "yellow"), f" {mark.reason}")
            for line in said.wrap(self._console, max(self._console.width, 40) - 6):
                line.rstrip()
                self._print(Text.assemble("      ", line))

    def _by(self, seat: int, what: Text, remark: str | None = None) -> None:
        line = Text.assemble(f"  {set_cell_size(self._labels[seat], self._width)}  ", what)
        if remark:
            line.append(f'  "{text.one_line(remark)}"', "italic")
        self._print(line)

    def _print(self, line: Text | str) -> None:
        self._console.print(line, soft_wrap=True)
