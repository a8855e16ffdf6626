// A Perudo bot for Node.js. It never claims more than it expects to be there.
// Replies go to standard output. To log, use console.error.
const readline = require("readline");

// The dice in hand that count as `face`, and the average among the hidden ones.
function expected(turn, face) {
  const wild = face !== 1 && !turn.palifico;
  const held = turn.dice.filter((die) => die === face || (wild && die === 1)).length;
  const hidden = turn.dice_counts.reduce((sum, count) => sum + count) - turn.dice.length;
  return held + hidden / (wild ? 3 : 6);
}

function play(turn) {
  const last = turn.bids[turn.bids.length - 1];
  if (last && (turn.legal.length === 0 || last.quantity > expected(turn, last.face) + 0.5)) {
    return { action: "dudo" };
  }
  const slack = (range) => expected(turn, range.face) - range.min;
  const best = turn.legal.reduce((a, b) => (slack(b) > slack(a) ? b : a));
  return { action: "bid", quantity: best.min, face: best.face };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ type: "ready" }));
  if (message.type === "turn") console.log(JSON.stringify({ id: message.id, ...play(message) }));
});
