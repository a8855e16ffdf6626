"""Environments for reinforcement learning, on the arena's own rules engine.

They show a game as `arena.bot.encoding` does, so a policy that is trained here can play as a bot.
"""

try:
    from arena.env._every_seat import env
    from arena.env._one_seat import against
except ModuleNotFoundError as error:
    if error.name not in ("gymnasium", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        f"arena.env needs {error.name}; install perudo-arena with its [rl] extra.",
        name=error.name,
    ) from None

__all__ = ["against", "env"]
