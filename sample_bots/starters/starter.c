/* A Perudo bot in C. It never claims more than it expects to be there.
 * Write your strategy in `play`. To log, use fprintf(stderr, ...). */
#define _POSIX_C_SOURCE 200809L
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DICE = 10, MAX_PLAYERS = 12, MAX_BIDS = 6 * MAX_DICE * MAX_PLAYERS };

typedef struct { int seat, quantity, face; } Bid;
typedef struct { int face, min, max; } Range; /* the quantities that you may bid on a face */
typedef struct { enum { BID, DUDO, CALZA } action; int quantity, face; } Move;

typedef struct {
    int seat, game, round;                 /* each counted from 0 */
    int dice[MAX_DICE], n_dice;            /* your hand */
    int dice_counts[MAX_PLAYERS], players; /* how many dice each seat has */
    bool palifico;                         /* if so, aces are not wild */
    Bid bids[MAX_BIDS];                    /* this round's, oldest first */
    int n_bids;
    Range legal[6];                        /* none if you must call */
    int n_legal;
    struct { bool dudo, calza; } calls;    /* which you may call */
    unsigned seed;                         /* for your randomness, constant for one game */
    double move_seconds, bank_seconds;     /* this move may take their sum */
} Turn;

/* The dice in hand that count as `face`, and the average among the hidden ones. */
static double expected(const Turn *turn, int face) {
    bool wild = face != 1 && !turn->palifico;
    int held = 0, hidden = -turn->n_dice;
    for (int i = 0; i < turn->players; i++) hidden += turn->dice_counts[i];
    for (int i = 0; i < turn->n_dice; i++)
        held += turn->dice[i] == face || (wild && turn->dice[i] == 1);
    return held + hidden / (wild ? 3.0 : 6.0);
}

static Move play(const Turn *turn) {
    if (turn->n_bids > 0) {
        Bid last = turn->bids[turn->n_bids - 1];
        if (turn->n_legal == 0 || last.quantity > expected(turn, last.face) + 0.5)
            return (Move){.action = DUDO};
    }
    Range best = turn->legal[0];
    for (int i = 1; i < turn->n_legal; i++) {
        Range range = turn->legal[i];
        if (expected(turn, range.face) - range.min > expected(turn, best.face) - best.min)
            best = range;
    }
    return (Move){.action = BID, .quantity = best.min, .face = best.face};
}

/* ---- The rest talks to the arena, and you need not change it. ---- */

/* A JSON value is a pointer to its text. An object's items are its keys and values in turn. */
static const char *item_at(const char *at) {
    at += strspn(at, " ,:");
    return strchr("]}", *at) ? NULL : at;
}

static const char *first(const char *list) { return *list ? item_at(list + 1) : NULL; }

static const char *next(const char *at) {
    for (int depth = 0; *at && (depth || !strchr(",:]}", *at)); at++) {
        if (*at == '"')
            while (*++at != '"') at += *at == '\\';
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return item_at(at);
}

static bool is(const char *value, const char *text) {
    size_t size = strlen(text);
    return *value == '"' && !strncmp(value + 1, text, size) && value[size + 1] == '"';
}

static const char *field(const char *object, const char *name) {
    for (const char *key = first(object); key; key = next(next(key)))
        if (is(key, name)) return next(key);
    return "";
}

static int number(const char *object, const char *name) { return atoi(field(object, name)); }

static void read_turn(const char *line, Turn *turn) {
    const char *at;
    turn->game = number(line, "game");
    turn->round = number(line, "round");
    turn->palifico = *field(line, "palifico") == 't';
    turn->seed = (unsigned)atoll(field(line, "seed"));
    turn->bank_seconds = atof(field(line, "bank_seconds"));
    for (at = first(field(line, "dice")); at; at = next(at)) turn->dice[turn->n_dice++] = atoi(at);
    for (at = first(field(line, "dice_counts")); at; at = next(at))
        turn->dice_counts[turn->players++] = atoi(at);
    for (at = first(field(line, "bids")); at; at = next(at))
        turn->bids[turn->n_bids++] =
            (Bid){number(at, "seat"), number(at, "quantity"), number(at, "face")};
    for (at = first(field(line, "legal")); at; at = next(at))
        turn->legal[turn->n_legal++] =
            (Range){number(at, "face"), number(at, "min"), number(at, "max")};
    for (at = first(field(line, "calls")); at; at = next(at)) {
        turn->calls.dudo |= is(at, "dudo");
        turn->calls.calza |= is(at, "calza");
    }
}

int main(void) {
    const char *actions[] = {"bid", "dudo", "calza"};
    Turn hello = {0};
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0; fflush(stdout)) {
        if (is(field(line, "type"), "hello")) {
            hello.seat = number(line, "seat");
            hello.move_seconds = atof(field(line, "move_seconds"));
            puts("{\"type\":\"ready\"}");
        } else if (is(field(line, "type"), "turn")) {
            Turn turn = hello;
            read_turn(line, &turn);
            Move move = play(&turn);
            printf("{\"id\":%d,\"action\":\"%s\",\"quantity\":%d,\"face\":%d}\n",
                   number(line, "id"), actions[move.action], move.quantity, move.face);
        }
    }
    free(line);
    return 0;
}
