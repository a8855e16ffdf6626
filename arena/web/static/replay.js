// Steps through a game. A bot's words only ever enter the page as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const game = JSON.parse(byId("game").textContent);
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const MOVE_MS = 1100;
const REVEAL_MS = 3000;
const RING_SEATS = 6;
const RING_NAME = 56; // characters, beyond which a seat would reach into the next
// Safari allows 100 changes of address in 30 seconds. These come to 90 at most.
const ADDRESS_BURST = 30;
const ADDRESS_MS = 500;
const toForfeits = document.querySelectorAll(".to-move"); // only for their owner
const small = matchMedia("(max-width: 50rem), (max-height: 40rem)");
const fitsRing = game.bots.length <= RING_SEATS && game.bots.every((name) => name.length <= RING_NAME);

// A frame is a round with its first `made` moves. Each round ends with its cups lifted.
const frames = game.rounds.flatMap((round, number) => [
  ...Array.from({ length: round.moves.length + 1 }, (_, made) => ({ round, number, made })),
  { round, number, made: round.moves.length, revealed: true },
]);
let at = 0;
let timer = null;
let addressTimer = null;
let addressDue = 0; // when the changes so far will have been paid for

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

function die(face, look = "") {
  const cells = Array.from({ length: 9 }, (_, cell) => element("i", PIPS[face].includes(cell) ? "pip" : ""));
  const made = element("span", `die ${look}`, ...cells);
  made.dataset.face = face;
  made.setAttribute("role", "img");
  made.setAttribute("aria-label", look === "lit" ? `${face}, which counts` : face);
  return made;
}

const viewer = () => (byId("seat").value === "" ? null : Number(byId("seat").value));
const odds = (move) => move.likely[viewer() ?? move.seat];
const isOver = () => at === frames.length - 1;
const remark = (move) => (move.say ? element("bdi", "remark", move.say) : null);

function hand({ round, revealed }, seat) {
  const dice = round.hands[seat];
  if (!dice.length) return [];
  if (revealed) return dice.map((face, index) => die(face, round.counting[seat][index] ? "lit" : "dim"));
  if (viewer() === null || viewer() === seat) return dice.map((face) => die(face));
  const cup = element("span", "cup", dice.length);
  cup.setAttribute("role", "img");
  cup.setAttribute("aria-label", `${dice.length} hidden dice`);
  return [cup];
}

function seatAt(frame, seat, moves) {
  const own = moves.findLast((move) => move.seat === seat);
  const out = !frame.round.hands[seat].length;
  const place = isOver() ? `Place ${game.places[seat]}` : out ? `Out, in place ${game.places[seat]}` : null;
  const said = element("div", "said", place ?? own?.told ?? null);
  if (own?.say && !place) said.append(element("q", "", own.say));
  const made = element("div", "seat", element("div", "hand", ...hand(frame, seat)), element("bdi", "plate", game.bots[seat]), said);
  made.classList.toggle("out", out);
  made.classList.toggle("acting", !frame.revealed && moves.at(-1)?.seat === seat);
  made.classList.toggle("loser", Boolean(frame.revealed) && frame.round.loser === seat);
  // Play goes clockwise, and the viewer sits nearest.
  const angle = (2 * Math.PI * (seat - (viewer() ?? 0))) / game.bots.length;
  made.style.setProperty("--x", `${50 - 35 * Math.sin(angle)}%`);
  made.style.setProperty("--y", `${50 + 33 * Math.cos(angle)}%`);
  return made;
}

function middle({ round, revealed }, moves) {
  const line = (words) => element("p", "", words);
  const claim = (...parts) => element("div", "claim", ...parts);
  const last = moves.at(-1);
  const bid = moves.findLast((move) => move.face);
  if (!last) {
    const dice = `${round.hands.flat().length} dice`;
    return [claim(round.title), line(round.palifico ? `${dice}. Palifico: aces are not wild` : dice)];
  }
  if (isOver()) return [line(round.verdict), element("p", "winner", element("bdi", "", game.bots[game.places.indexOf(1)]), " wins")];
  if (revealed) return [...(bid ? [claim(`${bid.quantity} ×`, die(bid.face))] : []), line(round.verdict)];
  const mover = element("p", "mover", element("bdi", "", game.bots[last.seat]), remark(last));
  if (last !== bid) return [claim(`${last.told[0].toUpperCase()}${last.told.slice(1)}!`), mover];
  const whose = viewer() === null ? "the bidder’s" : "your";
  return [claim(`${bid.quantity} ×`, die(bid.face)), line(`${odds(bid)} likely, by ${whose} dice`), mover];
}

// A mistake's reason tells of its player's dice, and luck of everyone's.
function marksIn({ round, made, revealed }) {
  const mayShow = (mark) => mark.kind === "mistake" && (viewer() ?? mark.seat) === mark.seat;
  return round.marks.filter((mark) => revealed || (mark.move < made && mayShow(mark)));
}

function listed(frame, move, index) {
  const chance = element("small", "", move.face ? odds(move) : null);
  const marks = marksIn(frame)
    .filter((mark) => mark.move === index)
    .map((mark) => element("p", `mark ${mark.kind}`, element("b", "", mark.kind), " ", mark.reason));
  return element("li", "", element("bdi", "", game.bots[move.seat]), element("b", "", move.told), chance, remark(move), ...marks);
}

// The next frame in which a mark comes into view.
function nextMark() {
  const count = (index) => marksIn(frames[index]).length;
  return frames.findIndex((frame, index) => index > at && frame.made && count(index) > count(index - 1));
}

const colour = (seat) => `hsl(${(165 + seat * 137.5) % 360} 55% ${seat % 2 ? 62 : 45}%)`;

// As the terminal writes it, but for a player who is out or has won.
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  return chance > 0.99 && chance < 1 ? ">99%" : `${Math.floor(100 * chance + 1e-9)}%`;
}

// A band for each seat, as far as the game has been shown, so that the end is not given away.
function drawChances({ number, revealed }) {
  const known = [game.rounds[0].chances_before, ...game.rounds.slice(0, number + Boolean(revealed)).map((round) => round.chances_after)];
  const columns = [known[0], ...known]; // so that the first round has a width
  const edge = (seats) => columns.map((chances, x) => `${x / (game.rounds.length + 1)},${chances.slice(0, seats).reduce((sum, one) => sum + one, 0)}`);
  const band = (seat) => {
    const made = document.createElementNS(byId("chart").namespaceURI, "polygon");
    made.setAttribute("points", [...edge(seat), ...edge(seat + 1).reverse()].join(" "));
    made.setAttribute("fill", colour(seat));
    return made;
  };
  const key = (chance, seat) => {
    const made = element("li", "", element("bdi", "", game.bots[seat]), element("b", "", percent(chance)));
    made.style.setProperty("--seat", colour(seat));
    return made;
  };
  byId("chances").hidden = !known[0].length;
  byId("chart").replaceChildren(...game.bots.map((_, seat) => band(seat)));
  byId("legend").replaceChildren(...known.at(-1).map(key));
  byId("next-mark").disabled = nextMark() < 0;
}

function draw() {
  const frame = frames[at];
  const moves = frame.round.moves.slice(0, frame.made);
  byId("table").classList.toggle("crowded", small.matches || !fitsRing);
  byId("felt").replaceChildren(...game.bots.map((_, seat) => seatAt(frame, seat, moves)));
  byId("middle").replaceChildren(...middle(frame, moves));
  byId("order").hidden = !isOver();
  byId("round").textContent = `${frame.round.title}${frame.round.palifico ? ", palifico" : ""}`;
  byId("moves").replaceChildren(...moves.map((move, index) => listed(frame, move, index)));
  byId("moves").scrollTop = byId("moves").scrollHeight;
  drawChances(frame);
  byId("position").value = at;
  byId("link").hash = `move=${at}${viewer() === null ? "" : `&seat=${viewer()}`}`;
}

// Puts the move and the seat in the address bar: at once, or after a burst of changes, soon.
function keepAddress() {
  clearTimeout(addressTimer);
  if (location.hash === byId("link").hash) return;
  const now = performance.now();
  const wait = addressDue - now - ADDRESS_BURST * ADDRESS_MS;
  if (wait > 0) {
    addressTimer = setTimeout(keepAddress, wait);
    return;
  }
  addressDue = Math.max(addressDue, now) + ADDRESS_MS;
  history.replaceState(null, "", byId("link").hash);
}

function show(to) {
  at = Math.max(0, Math.min(to, frames.length - 1));
  draw();
}

function go(to) {
  show(to);
  keepAddress();
}

function pause() {
  clearTimeout(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function step(to) {
  pause();
  go(to);
}

function playOn() {
  if (isOver()) return pause();
  byId("play").textContent = "Pause";
  const wait = (frames[at].revealed ? REVEAL_MS : MOVE_MS) / byId("speed").value;
  timer = setTimeout(() => {
    go(at + 1);
    playOn();
  }, wait);
}

function toggle() {
  if (timer) return pause();
  go(isOver() ? 0 : at + 1);
  playOn();
}

function startOf(number) {
  const found = frames.findIndex((frame) => frame.number === Math.max(number, 0));
  return found < 0 ? frames.length - 1 : found;
}

// The move on which a bot forfeited: the one of that name, in view or the visitor's own, or else any.
function forfeitOf(name) {
  const seat = viewer() ?? toForfeits[0]?.dataset.seat;
  return frames.findIndex(({ round, made }) => {
    const move = round.moves[made - 1];
    return move?.fault && (name ? game.bots[move.seat] === name : move.seat === Number(seat ?? move.seat));
  });
}

// In a link, moves, rounds, a round's turns and seats count from 0.
function followLink() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const number = (name) => parseInt(wanted.get(name)) || 0;
  byId("seat").value = Object.hasOwn(game.bots, wanted.get("seat")) ? wanted.get("seat") : "";
  pause();
  if (wanted.has("forfeit")) show(forfeitOf(wanted.get("forfeit")));
  else if (wanted.has("turn")) show(frames.findIndex((frame) => frame.number === number("round") && frame.made === number("turn") + 1));
  else show(wanted.has("round") ? startOf(number("round")) : number("move"));
}

const KEYS = {
  " ": toggle,
  ArrowLeft: () => step(at - 1),
  ArrowRight: () => step(at + 1),
  "[": () => step(startOf(frames[at].number - (frames[at].made ? 0 : 1))),
  "]": () => step(startOf(frames[at].number + 1)),
  m: () => step(Math.max(nextMark(), at)),
  Home: () => step(0),
  End: () => step(frames.length),
};

addEventListener("keydown", (event) => {
  const ownKey = event.target.matches("select, pre") || (event.key === " " && event.target.matches("button, summary"));
  if (ownKey || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
// A link to a part of the page, such as the traceback, leaves the move as it is.
addEventListener("hashchange", () => (byId(location.hash.slice(1)) ? keepAddress() : followLink()));
small.addEventListener("change", draw);
byId("play").addEventListener("click", toggle);
byId("back").addEventListener("click", KEYS.ArrowLeft);
byId("forward").addEventListener("click", KEYS.ArrowRight);
byId("next-mark").addEventListener("click", KEYS.m);
byId("seat").addEventListener("change", () => go(at));
byId("position").addEventListener("input", (event) => step(Number(event.target.value)));
for (const link of toForfeits) link.addEventListener("click", () => byId("replay").scrollIntoView());
byId("position").max = frames.length - 1;
followLink();
