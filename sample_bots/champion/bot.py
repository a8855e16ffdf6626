"""Plays solved strategies heads-up, and a trained network against a table or a weak opponent.

docs/champion.md gives the method, and `make champion` rebuilds the data.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # In the sandbox this folder is the root; to mypy it lies within the project.
    from sample_bots.champion.mind.player import Champion
else:
    from mind.player import Champion

play = Champion.load(Path(__file__).parent / "data").play
