// A Perudo bot in Java. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

class Starter {
    /** Returns bid(quantity, face), DUDO or CALZA. */
    static Move play(Turn turn) {
        if (!turn.bids.isEmpty()) {
            Bid last = turn.bids.get(turn.bids.size() - 1);
            if (turn.legal.isEmpty() || last.quantity > expected(turn, last.face) + 0.5) {
                return DUDO;
            }
        }
        Range best = turn.legal.get(0);
        for (Range range : turn.legal) {
            if (expected(turn, range.face) - range.min > expected(turn, best.face) - best.min) {
                best = range;
            }
        }
        return bid(best.min, best.face);
    }

    /** The dice in hand that count as the face, and the average among the hidden ones. */
    static double expected(Turn turn, int face) {
        boolean wild = face != 1 && !turn.palifico;
        int held = 0, hidden = -turn.dice.length;
        for (int count : turn.diceCounts) hidden += count;
        for (int die : turn.dice) if (die == face || (wild && die == 1)) held++;
        return held + hidden / (wild ? 3.0 : 6.0);
    }

    static class Turn {
        int seat, game, round;                    // each counted from 0
        int[] dice;                               // your hand
        int[] diceCounts;                         // how many dice each seat has
        boolean palifico;                         // if so, aces are not wild
        List<Bid> bids = new ArrayList<>();       // this round's, oldest first
        List<Range> legal = new ArrayList<>();    // empty if you must call
        List<String> calls = new ArrayList<>();   // which of "dudo" and "calza" you may call
        List<Round> finished = new ArrayList<>(); // the rounds that ended since your last turn
        long seed;                                // for your randomness, constant for one game
        double moveSeconds, bankSeconds;          // this move may take their sum
    }

    static class Bid { int seat, quantity, face; }

    /** The quantities that you may bid on a face. */
    static class Range { int face, min, max; }

    static class Round {
        int game, round;
        boolean palifico;
        List<int[]> hands = new ArrayList<>(); // every seat's dice
        List<Bid> bids = new ArrayList<>();
        String end;                            // "dudo", "calza" or "forfeit"
        int seat, loser;                       // who ended it, and who lost a die or else -1
    }

    // ---- The rest talks to the arena, and you need not change it. ----

    static class Move {
        final String action;
        final int quantity, face;

        Move(String action, int quantity, int face) {
            this.action = action;
            this.quantity = quantity;
            this.face = face;
        }
    }

    static final Move DUDO = new Move("dudo", 0, 0), CALZA = new Move("calza", 0, 0);

    static Move bid(int quantity, int face) { return new Move("bid", quantity, face); }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Json hello = null;
        for (String line; (line = input.readLine()) != null; ) {
            Json message = new Json(line, 0);
            if (message.get("type").text.equals("hello")) {
                hello = message;
                System.out.println("{\"type\":\"ready\"}");
            } else if (message.get("type").text.equals("turn")) {
                Move move = play(readTurn(hello, message));
                // A first `+` on strings takes the JVM tens of milliseconds, unlike a builder.
                System.out.println(new StringBuilder("{\"id\":").append(message.whole("id"))
                        .append(",\"action\":\"").append(move.action)
                        .append("\",\"quantity\":").append(move.quantity)
                        .append(",\"face\":").append(move.face).append("}"));
            }
        }
    }

    static Turn readTurn(Json hello, Json json) {
        Turn turn = new Turn();
        turn.seat = hello.whole("seat");
        turn.game = json.whole("game");
        turn.round = json.whole("round");
        turn.dice = json.get("dice").wholes();
        turn.diceCounts = json.get("dice_counts").wholes();
        turn.palifico = json.get("palifico").text.equals("true");
        for (Json bid : json.get("bids").items) turn.bids.add(readBid(bid));
        for (Json range : json.get("legal").items) turn.legal.add(readRange(range));
        for (Json call : json.get("calls").items) turn.calls.add(call.text);
        for (Json round : json.get("finished").items) turn.finished.add(readRound(round));
        turn.seed = (long) json.get("seed").number(0);
        turn.moveSeconds = hello.get("move_seconds").number(0);
        turn.bankSeconds = json.get("bank_seconds").number(0);
        return turn;
    }

    static Bid readBid(Json json) {
        Bid bid = new Bid();
        bid.seat = json.whole("seat");
        bid.quantity = json.whole("quantity");
        bid.face = json.whole("face");
        return bid;
    }

    static Range readRange(Json json) {
        Range range = new Range();
        range.face = json.whole("face");
        range.min = json.whole("min");
        range.max = json.whole("max");
        return range;
    }

    static Round readRound(Json json) {
        Round round = new Round();
        round.game = json.whole("game");
        round.round = json.whole("round");
        round.palifico = json.get("palifico").text.equals("true");
        for (Json hand : json.get("hands").items) round.hands.add(hand.wholes());
        for (Json bid : json.get("bids").items) round.bids.add(readBid(bid));
        round.end = json.get("end").get("type").text;
        round.seat = json.get("end").whole("seat");
        round.loser = (int) json.get("end").get("loser").number(-1);
        return round;
    }

    /** Just enough JSON for the arena's messages. An object's items are keys and values in turn. */
    static class Json {
        final List<Json> items = new ArrayList<>();
        final int end;
        String text = "";

        Json(String line, int start) {
            int at = start;
            if (line.charAt(at) == '{' || line.charAt(at) == '[') {
                for (at++; "]}".indexOf(line.charAt(at)) < 0; at++) {
                    if (" ,:".indexOf(line.charAt(at)) >= 0) continue;
                    Json item = new Json(line, at);
                    items.add(item);
                    at = item.end - 1;
                }
                at++;
            } else if (line.charAt(at) == '"') {
                for (at++; line.charAt(at) != '"'; at++) if (line.charAt(at) == '\\') at++;
                text = line.substring(start + 1, at++);
            } else {
                while (at < line.length() && " ,]}".indexOf(line.charAt(at)) < 0) at++;
                text = line.substring(start, at);
            }
            end = at;
        }

        Json get(String key) {
            for (int i = 0; i < items.size(); i += 2) {
                if (items.get(i).text.equals(key)) return items.get(i + 1);
            }
            return new Json("null", 0);
        }

        double number(double ifNull) {
            return text.equals("null") ? ifNull : Double.parseDouble(text);
        }

        int whole(String key) { return Integer.parseInt(get(key).text); }

        int[] wholes() {
            int[] numbers = new int[items.size()];
            for (int i = 0; i < numbers.length; i++) numbers[i] = (int) items.get(i).number(0);
            return numbers;
        }
    }
}
