/* A Perudo bot in C. It never claims more than it expects to be there.
 * Build it with: cc -O2 -o starter starter.c
 * Replies go to standard output. To log, use standard error. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Just enough JSON for the arena's messages, which hold no spaces outside strings.
 * For more, use a library. */

/* The comma or closing bracket after the value at `at`. */
static const char *end_of(const char *at) {
    for (int depth = 0; *at && (depth || !strchr(",]}", *at)); at++) {
        if (*at == '"')
            while (*++at != '"') at += *at == '\\';
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return at;
}

static const char *first(const char *list) { return strchr("]}", list[1]) ? NULL : list + 1; }
static const char *next(const char *item) { return *(item = end_of(item)) == ',' ? item + 1 : NULL; }

static const char *field(const char *object, const char *name) {
    size_t size = strlen(name);
    for (const char *at = first(object); at; at = next(at))
        if (!strncmp(at + 1, name, size) && at[size + 1] == '"') return at + size + 3;
    return "";
}

static int number(const char *object, const char *name) { return atoi(field(object, name)); }

/* The dice in hand that count as `face`, and the average among the hidden ones. */
static double expected(const char *turn, int face) {
    int wild = face != 1 && *field(turn, "palifico") == 'f', held = 0, hidden = 0;
    for (const char *count = first(field(turn, "dice_counts")); count; count = next(count))
        hidden += atoi(count);
    for (const char *die = first(field(turn, "dice")); die; die = next(die), hidden--)
        held += atoi(die) == face || (wild && atoi(die) == 1);
    return held + hidden / (wild ? 3.0 : 6.0);
}

static double slack(const char *turn, const char *range) {
    return expected(turn, number(range, "face")) - number(range, "min");
}

static void play(const char *turn) {
    const char *last = NULL, *best = NULL;
    for (const char *bid = first(field(turn, "bids")); bid; bid = next(bid)) last = bid;
    for (const char *range = first(field(turn, "legal")); range; range = next(range))
        if (!best || slack(turn, range) > slack(turn, best)) best = range;

    printf("{\"id\":%d,", number(turn, "id"));
    if (!best || (last && number(last, "quantity") > expected(turn, number(last, "face")) + 0.5))
        printf("\"action\":\"dudo\"}\n");
    else
        printf("\"action\":\"bid\",\"quantity\":%d,\"face\":%d}\n", number(best, "min"),
               number(best, "face"));
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        if (!strncmp(field(line, "type"), "\"hello\"", 7)) puts("{\"type\":\"ready\"}");
        if (!strncmp(field(line, "type"), "\"turn\"", 6)) play(line);
        fflush(stdout);
    }
    free(line);
    return 0;
}
