"""Writes the champion's data. Each finished part is kept, so that a stopped build resumes."""

import shutil
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from signal import SIG_DFL, SIGINT, signal
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.book import DUELS, Duel
from sample_bots.champion.mind.network import Array, load
from training import courses
from training.attack.exploitability import sure_wins
from training.book.pages import solved_page
from training.learner import Learner
from training.run import finish
from training.solver import every_endgame

_FROM_GENERAL = {"table": courses.table, "heads_up": courses.heads_up}


class Plan(NamedTuple):
    seed: int
    steps: int  # of the general network's course; the other two take three quarters as many
    iterations: int  # for each page of the book


def build(plan: Plan, data: Path, work: Path, workers: int) -> None:
    scratch = work / "-".join(map(str, ("champion", *plan)))
    made = scratch / "data"
    # The longest parts go first, so that the workers finish together.
    pages = sorted(DUELS, key=lambda duel: -duel.opener - duel.other)
    stages: list[list[Duel | str]] = [["general", *pages, "endgames"], list(_FROM_GENERAL)]
    # Ctrl-C ends a worker outright, since compiled code would not notice it.
    with ProcessPoolExecutor(workers, get_context("spawn"), signal, (SIGINT, SIG_DFL)) as pool:
        for parts in stages:
            left = [part for part in parts if not _path(made, part).exists()]
            list(pool.map(partial(_make, plan, made), left))
    write_values(made / "book")
    shutil.copytree(made, data, dirs_exist_ok=True)
    shutil.rmtree(scratch)  # Or a later run, of changed code, would take it for its own.
    size = sum(path.stat().st_size for path in data.rglob("*.npz"))
    print(f"Wrote {data}, {size:,} bytes.")


def write_values(book: Path) -> None:
    """Gather what each page is sure of, so that the bot need not open them all."""
    sure = []
    for duel in DUELS:
        with np.load(book / f"{duel.name}.npz") as stored:
            sure.append(stored["sure"])
    write(book / "values.npz", {"sure": np.array(sure)})


def write(path: Path, arrays: Mapping[str, Array]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".partial")
    with unfinished.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    unfinished.replace(path)


def _path(data: Path, part: Duel | str) -> Path:
    return data / (f"book/{part.name}.npz" if isinstance(part, Duel) else f"{part}.npz")


def _make(plan: Plan, data: Path, part: Duel | str) -> None:
    path = _path(data, part)
    if isinstance(part, Duel):
        page = solved_page(part, plan.iterations, plan.seed)
        write(path, page.packed() | {"sure": sure_wins(page, part)})
    elif part == "general":
        _train(courses.general(plan.seed, plan.steps), path, data.parent)
    elif part in _FROM_GENERAL:
        start, steps = load(_path(data, "general")), max(plan.steps * 3 // 4, 1)
        _train(_FROM_GENERAL[part](start, plan.seed, steps), path, data.parent)
    else:
        write(path, _endgames())
    print(f"Finished {path.relative_to(data)}.", flush=True)


def _train(learner: Learner, path: Path, scratch: Path) -> None:
    weights = finish(learner, scratch / f"{path.stem}.pickle").weights
    write(path, {name: values.astype(np.float16) for name, values in weights.items()})


def _endgames() -> dict[str, Array]:
    tables = {}
    for name, game in every_endgame():
        tables[name] = game.to_table(game.solve())
        stored = game.from_table(tables[name])
        value, exploitability = game.value(stored), game.exploitability(stored)
        print(f"{name:20} value {value:+.6f}, exploitability {exploitability:.6f}", flush=True)
    return tables
