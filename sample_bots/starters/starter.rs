// A Perudo bot in Rust. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use eprintln!.
#![allow(dead_code)] // A strategy need not read every field.

use std::{io, iter::Peekable, str::Chars, str::FromStr};

struct Turn {
    seat: usize, // counted from 0, as are `game` and `round`
    game: usize,
    round: usize,
    dice: Vec<u32>,        // your hand
    dice_counts: Vec<u32>, // how many dice each seat has
    palifico: bool,        // if so, aces are not wild
    bids: Vec<Bid>,        // this round's, oldest first
    legal: Vec<Range>,     // empty if you must call
    calls: Vec<String>,    // which of "dudo" and "calza" you may call
    finished: Vec<Round>,  // the rounds that ended since your last turn
    seed: u32,             // for your randomness, constant for one game
    move_seconds: f64,
    bank_seconds: f64, // what this move may take beyond `move_seconds`
}

struct Bid { seat: usize, quantity: u32, face: u32 }
struct Range { face: u32, min: u32, max: u32 } // the quantities that you may bid on a face
enum Move { Bid { quantity: u32, face: u32 }, Dudo, Calza }

struct Round {
    game: usize,
    round: usize,
    palifico: bool,
    hands: Vec<Vec<u32>>, // every seat's dice
    bids: Vec<Bid>,
    end: String,          // "dudo", "calza" or "forfeit"
    seat: usize,          // who ended it
    loser: Option<usize>, // who lost a die
}

/// The dice in hand that count as `face`, and the average among the hidden ones.
fn expected(turn: &Turn, face: u32) -> f64 {
    let wild = face != 1 && !turn.palifico;
    let held = turn.dice.iter().filter(|&&die| die == face || (wild && die == 1)).count();
    let hidden = turn.dice_counts.iter().sum::<u32>() - turn.dice_counts[turn.seat];
    held as f64 + hidden as f64 / if wild { 3.0 } else { 6.0 }
}

fn play(turn: &Turn) -> Move {
    if let Some(last) = turn.bids.last() {
        if turn.legal.is_empty() || last.quantity as f64 > expected(turn, last.face) + 0.5 {
            return Move::Dudo;
        }
    }
    let slack = |range: &Range| expected(turn, range.face) - range.min as f64;
    let best = turn.legal.iter().reduce(|a, b| if slack(b) > slack(a) { b } else { a }).unwrap();
    Move::Bid { quantity: best.min, face: best.face }
}

// ---- The rest talks to the arena, and you need not change it. ----

/// Just enough JSON for the arena's messages. An object's items are its keys and values in turn.
struct Json { text: String, items: Vec<Json> }

static MISSING: Json = Json { text: String::new(), items: Vec::new() };

impl Json {
    /// Reads the next value, or gives `None` at the end of a list.
    fn read(chars: &mut Peekable<Chars>) -> Option<Json> {
        let (mut text, mut items) = (String::new(), Vec::new());
        match chars.find(|&c| !" ,:".contains(c))? {
            ']' | '}' => return None,
            '[' | '{' => items.extend(std::iter::from_fn(|| Json::read(chars))),
            '"' => loop {
                match chars.next()? {
                    '"' => break,
                    '\\' => text.push(chars.next()?),
                    c => text.push(c),
                }
            },
            first => {
                text.push(first);
                text.extend(std::iter::from_fn(|| chars.next_if(|&c| !" ,]}".contains(c))));
            }
        }
        Some(Json { text, items })
    }

    fn get(&self, key: &str) -> &Json {
        self.items.chunks(2).find(|pair| pair[0].text == key).map_or(&MISSING, |pair| &pair[1])
    }

    fn value<T: FromStr + Default>(&self) -> T {
        self.text.parse().unwrap_or_default()
    }

    fn field<T: FromStr + Default>(&self, key: &str) -> T {
        self.get(key).value()
    }

    fn list<T>(&self, read: fn(&Json) -> T) -> Vec<T> {
        self.items.iter().map(read).collect()
    }
}

fn read_bid(json: &Json) -> Bid {
    Bid { seat: json.field("seat"), quantity: json.field("quantity"), face: json.field("face") }
}

fn read_range(json: &Json) -> Range {
    Range { face: json.field("face"), min: json.field("min"), max: json.field("max") }
}

fn read_round(json: &Json) -> Round {
    Round {
        game: json.field("game"),
        round: json.field("round"),
        palifico: json.field("palifico"),
        hands: json.get("hands").list(|hand| hand.list(Json::value)),
        bids: json.get("bids").list(read_bid),
        end: json.get("end").field("type"),
        seat: json.get("end").field("seat"),
        loser: json.get("end").get("loser").text.parse().ok(),
    }
}

fn read_turn(json: &Json, seat: usize, move_seconds: f64) -> Turn {
    Turn {
        seat,
        game: json.field("game"),
        round: json.field("round"),
        dice: json.get("dice").list(Json::value),
        dice_counts: json.get("dice_counts").list(Json::value),
        palifico: json.field("palifico"),
        bids: json.get("bids").list(read_bid),
        legal: json.get("legal").list(read_range),
        calls: json.get("calls").list(Json::value),
        finished: json.get("finished").list(read_round),
        seed: json.field("seed"),
        move_seconds,
        bank_seconds: json.field("bank_seconds"),
    }
}

fn main() {
    let (mut seat, mut move_seconds) = (0, 0.0);
    for line in io::stdin().lines() {
        let message = Json::read(&mut line.unwrap().chars().peekable()).unwrap();
        let kind = &message.get("type").text;
        if kind == "hello" {
            seat = message.field("seat");
            move_seconds = message.field("move_seconds");
            println!(r#"{{"type":"ready"}}"#);
        } else if kind == "turn" {
            let (action, quantity, face) = match play(&read_turn(&message, seat, move_seconds)) {
                Move::Bid { quantity, face } => ("bid", quantity, face),
                Move::Dudo => ("dudo", 0, 0),
                Move::Calza => ("calza", 0, 0),
            };
            let id = &message.get("id").text;
            println!(r#"{{"id":{id},"action":"{action}","quantity":{quantity},"face":{face}}}"#);
        }
    }
}
