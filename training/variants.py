"""The rules that the network is trained under, and the share of the tables that plays each."""

from arena.perudo.rules import PRESETS, Rules

VARIANTS = {
    Rules(): 0.58,
    PRESETS["calza"]: 0.2,
    Rules(calza=True): 0.05,
    Rules(raise_by="any"): 0.06,
    Rules(aces="low", raise_by="one", palifico="never"): 0.05,
    Rules(aces="high", raise_by="any", palifico="never"): 0.02,
    Rules(aces="low"): 0.02,
    Rules(raise_by="one"): 0.02,
}
