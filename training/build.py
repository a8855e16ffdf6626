"""Writes the champion's data, and makes a bot of its best responder."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sample_bots.champion.mind.network import Array
from training import courses
from training.run import finish
from training.solver import every_endgame

ROOT = Path(__file__).parent.parent
CHAMPION = ROOT / "sample_bots" / "champion"


def solve_endgames(data: Path) -> None:
    tables = {}
    for name, game in every_endgame():
        tables[name] = game.to_table(game.solve())
        stored = game.from_table(tables[name])
        value, exploitability = game.value(stored), game.exploitability(stored)
        print(f"{name:20} value {value:+.6f}, exploitability {exploitability:.6f}", flush=True)
    _write(data / "endgames.npz", tables)


def train_champion(data: Path, work: Path, seed: int, steps: int) -> None:
    checkpoint = work / f"champion-{seed}-{steps}.pickle"
    _write(data / "network.npz", finish(courses.champion(seed, steps), checkpoint).weights)
    checkpoint.unlink()  # Or a later run, of changed code, would take it for its own.


def train_responder(work: Path, seed: int, steps: int) -> None:
    with np.load(CHAMPION / "data" / "network.npz") as target:
        learner = courses.responder(dict(target), seed, steps)
    checkpoint = work / f"responder-{seed}-{steps}.pickle"
    weights = finish(learner, checkpoint).weights
    shutil.copytree(CHAMPION, work / "responder", dirs_exist_ok=True)
    _write(work / "responder" / "data" / "network.npz", weights)
    checkpoint.unlink()


def _write(path: Path, arrays: Mapping[str, Array]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, allow_pickle=False, **arrays)
    print(f"Wrote {path}, {path.stat().st_size:,} bytes.")
