"""Usage: python -m benchmarks [NAME...]. Run nothing else meanwhile."""

import compileall
import contextlib
import platform
import sys
import tempfile

from arena.sandbox.python import package_folder
from benchmarks import (
    classroom,
    cluster,
    collusion,
    copies,
    finals,
    growth,
    ladder,
    load,
    luck,
    review,
    rig,
    simulations,
    speed,
    tuning,
)

BENCHMARKS = {
    measure.__name__: measure
    for measure in (
        *(speed.decisions, speed.samples, speed.starting),
        *(growth.more_games, growth.more_bots, growth.size, growth.reading),
        *(growth.report, growth.vast, ladder.old_ladder, ladder.slow_bot),
        cluster.coordinator,
        load.web,
        *(
            simulations.coverage,
            simulations.sampled_coverage,
            simulations.wins_coverage,
            simulations.extended_coverage,
            simulations.ladder_coverage,
            simulations.few_matches,
            simulations.newcomer,
            simulations.verdicts,
            simulations.fixed_runs,
            simulations.duplicate_deals,
            simulations.streaks,
        ),
        *(luck.fewer_games, luck.fewer_games_at_four, luck.equal_bots, luck.cost_of_luck),
        *(finals.stages, classroom.real_stages),
        *(collusion.false_alarms, collusion.held_out_pairs),
        *(collusion.tuning_pairs, collusion.collusion_time),
        *(review.review_order, review.planted_blunders, review.forecasts, review.review_speed),
        *(copies.planted_copies, copies.innocent_pairs),
        *(tuning.tuning_gain, tuning.tuning_luck),
    )
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= BENCHMARKS.keys():
        sys.exit(f"Choose among {', '.join(BENCHMARKS)}.")
    compileall.compile_dir(package_folder("arena"), quiet=1)  # as installing it does
    print(f"{len(rig.CORES)} cores, {platform.platform()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:] or BENCHMARKS:
            for figure in BENCHMARKS[name]():
                print(f"{figure.value:8.2f}  {figure.what} ({figure.basis})", flush=True)
