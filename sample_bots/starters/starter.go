// A Perudo bot in Go. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use the log package.
package main

import (
	"encoding/json"
	"os"
)

type Turn struct {
	Seat, Game, Round int      // each counted from 0
	Dice              []int    // your hand
	DiceCounts        []int    `json:"dice_counts"` // how many dice each seat has
	Palifico          bool     // if so, aces are not wild
	Bids              []Bid    // this round's, oldest first
	Legal             []Range  // empty if you must call
	Calls             []string // which of "dudo" and "calza" you may call
	Finished          []Round  // the rounds that ended since your last turn
	Seed              int64    // for your randomness, constant for one game
	MoveSeconds       float64  `json:"move_seconds"`
	BankSeconds       float64  `json:"bank_seconds"` // what this move may take beyond MoveSeconds
}

type Bid struct{ Seat, Quantity, Face int }

// A Range holds the quantities that you may bid on a face.
type Range struct{ Face, Min, Max int }

type Round struct {
	Game, Round int
	Palifico    bool
	Hands       [][]int // every seat's dice
	Bids        []Bid
	End         struct {
		Type  string // "dudo", "calza" or "forfeit"
		Seat  int    // who ended it
		Loser *int   // who lost a die, or nil
	}
}

type Move struct {
	Action   string `json:"action"` // "bid", "dudo" or "calza"
	Quantity int    `json:"quantity,omitempty"`
	Face     int    `json:"face,omitempty"`
	Say      string `json:"say,omitempty"` // a remark, if you like
}

// expected counts the dice in hand that count as face, and the average among the hidden ones.
func expected(turn Turn, face int) float64 {
	wild := face != 1 && !turn.Palifico
	held, hidden := 0, -len(turn.Dice)
	for _, count := range turn.DiceCounts {
		hidden += count
	}
	for _, die := range turn.Dice {
		if die == face || (wild && die == 1) {
			held++
		}
	}
	if wild {
		return float64(held) + float64(hidden)/3
	}
	return float64(held) + float64(hidden)/6
}

func play(turn Turn) Move {
	if len(turn.Bids) > 0 {
		last := turn.Bids[len(turn.Bids)-1]
		if len(turn.Legal) == 0 || float64(last.Quantity) > expected(turn, last.Face)+0.5 {
			return Move{Action: "dudo"}
		}
	}
	slack := func(r Range) float64 { return expected(turn, r.Face) - float64(r.Min) }
	best := turn.Legal[0]
	for _, r := range turn.Legal {
		if slack(r) > slack(best) {
			best = r
		}
	}
	return Move{Action: "bid", Quantity: best.Min, Face: best.Face}
}

// ---- The rest talks to the arena, and you need not change it. ----

func main() {
	type reply struct {
		ID int `json:"id"`
		Move
	}
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var hello Turn
	for input.More() {
		message := struct {
			Type string
			ID   int
			Turn
		}{Turn: Turn{Seat: hello.Seat, MoveSeconds: hello.MoveSeconds}}
		// A message of an unknown type need not fit these fields.
		if err := input.Decode(&message); err != nil && message.Type == "" {
			panic(err)
		}
		switch message.Type {
		case "hello":
			hello = message.Turn
			output.Encode(map[string]string{"type": "ready"})
		case "turn":
			output.Encode(reply{message.ID, play(message.Turn)})
		}
	}
}
