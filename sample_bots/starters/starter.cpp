// A Perudo bot in C++. It never claims more than it expects to be there.
// Write your strategy in `play`. To log, use std::cerr.
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

struct Bid { int seat, quantity, face; };
struct Range { int face, min, max; };  // the quantities that you may bid on a face

struct Round {
    int game, round;
    bool palifico;
    std::vector<std::vector<int>> hands;  // every seat's dice
    std::vector<Bid> bids;
    std::string end;  // "dudo", "calza" or "forfeit"
    int seat, loser;  // who ended it, and who lost a die or else -1
};

struct Turn {
    int seat, game, round;              // each counted from 0
    std::vector<int> dice;              // your hand
    std::vector<int> dice_counts;       // how many dice each seat has
    bool palifico;                      // if so, aces are not wild
    std::vector<Bid> bids;              // this round's, oldest first
    std::vector<Range> legal;           // empty if you must call
    std::vector<std::string> calls;     // which of "dudo" and "calza" you may call
    std::vector<Round> finished;        // the rounds that ended since your last turn
    unsigned seed;                      // for your randomness, constant for one game
    double move_seconds, bank_seconds;  // this move may take their sum
};

struct Move {
    std::string action;  // "bid", "dudo" or "calza"
    int quantity = 0, face = 0;
};

// The dice in hand that count as `face`, and the average among the hidden ones.
double expected(const Turn& turn, int face) {
    bool wild = face != 1 && !turn.palifico;
    int held = 0, hidden = -turn.dice_counts[turn.seat];
    for (int count : turn.dice_counts) hidden += count;
    for (int die : turn.dice) held += die == face || (wild && die == 1);
    return held + hidden / (wild ? 3.0 : 6.0);
}

Move play(const Turn& turn) {
    if (!turn.bids.empty()) {
        Bid last = turn.bids.back();
        if (turn.legal.empty() || last.quantity > expected(turn, last.face) + 0.5) return {"dudo"};
    }
    auto slack = [&](Range range) { return expected(turn, range.face) - range.min; };
    Range best = turn.legal.front();
    for (Range range : turn.legal)
        if (slack(range) > slack(best)) best = range;
    return {"bid", best.min, best.face};
}

// ---- The rest talks to the arena, and you need not change it. ----

// Just enough JSON for the arena's messages. An object's items are its keys and values in turn.
struct Json {
    std::string text;
    std::vector<Json> items;

    static Json read(const char*& at) {
        Json value;
        const char* start = at;
        if (*at == '[' || *at == '{') {
            for (at++; at += std::strspn(at, " ,:"), !std::strchr("]}", *at);)
                value.items.push_back(read(at));
            at++;
        } else if (*at == '"') {
            while (*++at != '"') at += *at == '\\';
            value.text.assign(start + 1, at++);
        } else {
            at += std::strcspn(at, " ,]}");
            value.text.assign(start, at);
        }
        return value;
    }

    const Json& operator[](const std::string& key) const {
        static const Json missing{};
        for (size_t i = 0; i + 1 < items.size(); i += 2)
            if (items[i].text == key) return items[i + 1];
        return missing;
    }

    double number() const { return std::atof(text.c_str()); }
    int whole() const { return std::atoi(text.c_str()); }
};

std::vector<int> read_numbers(const Json& list) {
    std::vector<int> numbers;
    for (const Json& item : list.items) numbers.push_back(item.whole());
    return numbers;
}

std::vector<Bid> read_bids(const Json& list) {
    std::vector<Bid> bids;
    for (const Json& bid : list.items)
        bids.push_back({bid["seat"].whole(), bid["quantity"].whole(), bid["face"].whole()});
    return bids;
}

Round read_round(const Json& json) {
    std::vector<std::vector<int>> hands;
    for (const Json& hand : json["hands"].items) hands.push_back(read_numbers(hand));
    const Json &end = json["end"], &loser = end["loser"];
    return {json["game"].whole(), json["round"].whole(), json["palifico"].text == "true",
            hands, read_bids(json["bids"]), end["type"].text, end["seat"].whole(),
            loser.text.empty() || loser.text == "null" ? -1 : loser.whole()};
}

Turn read_turn(const Json& hello, const Json& json) {
    Turn turn{};
    turn.seat = hello["seat"].whole();
    turn.game = json["game"].whole();
    turn.round = json["round"].whole();
    turn.dice = read_numbers(json["dice"]);
    turn.dice_counts = read_numbers(json["dice_counts"]);
    turn.palifico = json["palifico"].text == "true";
    turn.bids = read_bids(json["bids"]);
    for (const Json& range : json["legal"].items)
        turn.legal.push_back({range["face"].whole(), range["min"].whole(), range["max"].whole()});
    for (const Json& call : json["calls"].items) turn.calls.push_back(call.text);
    for (const Json& round : json["finished"].items) turn.finished.push_back(read_round(round));
    turn.seed = static_cast<unsigned>(json["seed"].number());
    turn.move_seconds = hello["move_seconds"].number();
    turn.bank_seconds = json["bank_seconds"].number();
    return turn;
}

int main() {
    Json hello;
    for (std::string line; std::getline(std::cin, line);) {
        const char* at = line.c_str();
        Json message = Json::read(at);
        if (message["type"].text == "hello") {
            hello = message;
            std::cout << R"({"type":"ready"})" << std::endl;
        } else if (message["type"].text == "turn") {
            Move move = play(read_turn(hello, message));
            std::cout << R"({"id":)" << message["id"].text << R"(,"action":")" << move.action
                      << R"(","quantity":)" << move.quantity << R"(,"face":)" << move.face << "}"
                      << std::endl;
        }
    }
}
