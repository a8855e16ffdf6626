"""The champion's own code and weights, which are a sample bot's and so in no package of ours."""

import importlib
import importlib.util
import sys
from typing import TYPE_CHECKING

from arena.programs.samples import samples_folder

_FOLDER = samples_folder() / "champion"

if TYPE_CHECKING:
    from sample_bots.champion.mind import features, habits, network
else:
    _spec = importlib.util.spec_from_file_location(
        f"{__name__}_mind", _FOLDER / "mind" / "__init__.py"
    )
    sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    features, habits, network = (
        importlib.import_module(f"{_spec.name}.{part}")
        for part in ("features", "habits", "network")
    )

# It has met the most kinds of play, and a review must price moves that no good player makes.
WEIGHTS = network.load(_FOLDER / "data" / "general.npz")

__all__ = ["WEIGHTS", "features", "habits", "network"]
