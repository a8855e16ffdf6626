"""The words for hints that name a command or a flag."""

from arena.errors import Remedy

REMEDIES = {
    Remedy.SUBMIT_BOTS: "add more with `arena submit FILE` or `arena submit --samples`.",
    Remedy.SUBMIT_OR_OTHER_DATABASE: (
        "add some with `arena submit --samples`, or name another database with --db."
    ),
    Remedy.SUBMIT_IT: "if it is a bot, store it with `arena submit`.",
    Remedy.SUBMIT_FOR_OWNER: "use another, or `arena submit --owner`.",
    Remedy.NAME_THE_BOT: "rename it, or submit it by itself with another --name.",
    Remedy.SKIP_THE_TRIAL: (
        "mend or remove what follows, or add --no-check to let a failing bot forfeit."
    ),
    Remedy.LIST_BOTS: "submit it, or see `arena bots`.",
    Remedy.LIST_GAMES: "find one with `arena games`.",
    Remedy.LIST_TOURNAMENTS: "see `arena tournaments`.",
    Remedy.SHOW_RATINGS: "see `arena ratings`.",
    Remedy.START_TOURNAMENT: "start one with `arena tournament`.",
    Remedy.START_LADDER: "start it with `arena ladder`.",
    Remedy.RESUME: "--resume it first.",
    Remedy.FINISH_IT: "finish it with `arena tournament --resume`, or use `arena cancel`.",
    Remedy.REQUALIFY: "bring one back with `arena disqualify --undo`.",
    Remedy.RESTORE_BACKUP: "run `arena verify`, and restore a backup.",
    Remedy.OTHER_DATABASE: "give --db the path of another file.",
    Remedy.SKIP_THE_SANDBOX: (
        "to run bots that you trust without it, add --no-sandbox or set ARENA_NO_SANDBOX=1."
    ),
    Remedy.CREATE_TOKEN: "add one with `arena token create`.",
    Remedy.ADD_ROSTER: "give the class list to `arena roster` first.",
    Remedy.CHOOSE_COLUMNS: "name them with --name-column and --id-column.",
    Remedy.CHOOSE_ENCODING: "save it as CSV UTF-8, or name its encoding, as in --encoding cp1252.",
    Remedy.CHOOSE_ENTRY: "enter the one that counts with `arena submit FILE --owner TEAM`.",
    Remedy.CHOOSE_MEASURE: "give --by strength, or --by win-rate to use it all the same.",
    Remedy.CHOOSE_TOURNAMENT: "say which with --tournament.",
    Remedy.CHOOSE_SEAT: "say which with --seat.",
    Remedy.USE_SAVED_GAMES: "use a file from `arena export` or --save.",
    Remedy.USE_CLUSTER_TLS: "use tls:// with --tls-ca-file, --tls-cert and --tls-key.",
    Remedy.USE_SITE_TLS: "give both --tls-cert and --tls-key.",
}
