// A Perudo bot in TypeScript. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use console.error.

export interface Turn {
  seat: number; // counted from 0, as are `game` and `round`
  game: number;
  round: number;
  dice: number[]; // your hand
  dice_counts: number[]; // how many dice each seat has
  palifico: boolean; // if so, aces are not wild
  bids: Bid[]; // this round's, oldest first
  legal: Range[]; // empty if you must call
  calls: Call[]; // which you may call
  finished: Round[]; // the rounds that ended since your last turn
  seed: number; // for your randomness, constant for one game
  move_seconds: number;
  bank_seconds: number; // what this move may take beyond `move_seconds`
}

export interface Round {
  game: number;
  round: number;
  palifico: boolean;
  hands: number[][]; // every seat's dice
  bids: Bid[];
  end: { type: Call | "forfeit"; seat: number; loser?: number | null };
}

export type Bid = { seat: number; quantity: number; face: number };
export type Range = { face: number; min: number; max: number }; // the quantities that you may bid
export type Call = "dudo" | "calza";
export type Move = { action: "bid"; quantity: number; face: number } | { action: Call };

function play(turn: Turn): Move {
  const last = turn.bids[turn.bids.length - 1];
  if (last && (turn.legal.length === 0 || last.quantity > expected(turn, last.face) + 0.5)) {
    return { action: "dudo" };
  }
  const slack = (range: Range) => expected(turn, range.face) - range.min;
  const best = turn.legal.reduce((a, b) => (slack(b) > slack(a) ? b : a));
  return { action: "bid", quantity: best.min, face: best.face };
}

// The dice in hand that count as `face`, and the average among the hidden ones.
function expected(turn: Turn, face: number): number {
  const wild = face !== 1 && !turn.palifico;
  const held = turn.dice.filter((die) => die === face || (wild && die === 1)).length;
  const hidden = turn.dice_counts.reduce((sum, count) => sum + count) - turn.dice.length;
  return held + hidden / (wild ? 3 : 6);
}

// ---- The rest talks to the arena, and you need not change it. ----

// Node.js has these. They are declared here so that the file needs no package of types.
declare const process: any;
declare const console: { log(...values: unknown[]): void; error(...values: unknown[]): void };

let hello = {};
let unfinishedLine = "";
process.stdin.setEncoding("utf8").on("data", (text: string) => {
  const lines = (unfinishedLine + text).split("\n");
  unfinishedLine = lines.pop() ?? "";
  for (const line of lines) {
    const message = JSON.parse(line);
    if (message.type === "hello") {
      hello = message;
      console.log(JSON.stringify({ type: "ready" }));
    } else if (message.type === "turn") {
      const move = play({ ...hello, ...message });
      console.log(JSON.stringify({ ...move, id: message.id }));
    }
  }
});
