// A Perudo bot for Node.js. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use console.error.
//
// A turn has:
//   seat, game, round   each counted from 0
//   dice                your hand, such as [2, 5, 5, 1]
//   dice_counts         how many dice each seat has
//   palifico            if true, aces are not wild
//   bids                this round's, oldest first, each { seat, quantity, face }
//   legal               { face, min, max } for each face that you may bid; empty if you must call
//   calls               which of "dudo" and "calza" you may call
//   finished            the rounds that ended since your last turn, each
//                       { game, round, palifico, hands, bids, end: { type, seat, loser } }
//   seed                for your randomness, constant for one game
//   move_seconds, bank_seconds   this move may take their sum
//
// A move is { action: "bid", quantity, face }, { action: "dudo" } or { action: "calza" }.
function play(turn) {
  const last = turn.bids[turn.bids.length - 1];
  if (last && (turn.legal.length === 0 || last.quantity > expected(turn, last.face) + 0.5)) {
    return { action: "dudo" };
  }
  const slack = (range) => expected(turn, range.face) - range.min;
  const best = turn.legal.reduce((a, b) => (slack(b) > slack(a) ? b : a));
  return { action: "bid", quantity: best.min, face: best.face };
}

// The dice in hand that count as `face`, and the average among the hidden ones.
function expected(turn, face) {
  const wild = face !== 1 && !turn.palifico;
  const held = turn.dice.filter((die) => die === face || (wild && die === 1)).length;
  const hidden = turn.dice_counts.reduce((sum, count) => sum + count) - turn.dice.length;
  return held + hidden / (wild ? 3 : 6);
}

// ---- The rest talks to the arena, and you need not change it. ----

let hello;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    hello = message;
    console.log(JSON.stringify({ type: "ready" }));
  } else if (message.type === "turn") {
    const move = play({ ...hello, ...message });
    console.log(JSON.stringify({ ...move, id: message.id }));
  }
});
