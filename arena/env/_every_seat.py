"""The PettingZoo environment, in which the trainer plays every seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers.order_enforcing import OrderEnforcingWrapper

from arena.bot import Rules, View, encoding
from arena.env._table import Score, Table, Terms

Observation = dict[str, NDArray[Any]]


def env(
    players: int = 4, rules: Rules | None = None, *, score: Score = "places"
) -> AECEnv[str, Any, Any]:
    """Make a PettingZoo AEC environment, with an agent for each seat and a game for an episode."""
    return OrderEnforcingWrapper(
        EverySeat(Terms(players, Rules() if rules is None else rules, score))
    )


class EverySeat(AECEnv[str, Any, Any]):
    def __init__(self, terms: Terms) -> None:
        self.metadata = {"name": "perudo_v0", "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = [f"player_{seat}" for seat in range(terms.players)]
        self.action_spaces = {agent: terms.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=terms.observation_space(),
                action_mask=spaces.Box(0, 1, (terms.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._terms = terms
        self._chance = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        self._table = Table(self._terms, 1, self._chance)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._table.game.seat]

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._table.act(action)
        game = self._table.game
        for seat, agent in enumerate(self.possible_agents):
            if game.places[seat] and agent in self.agents:
                reward = self._terms.reward(game.places[seat])
                self.rewards[agent] = self._cumulative_rewards[agent] = reward  # its only one
                self.terminations[agent] = True
                self.infos[agent] = self._table.outcome(seat)
        self.agent_selection = self.possible_agents[game.seat]
        self._deads_step_first()

    def observe(self, agent: str) -> Observation:
        view = self._table.view(self.possible_agents.index(agent))
        return {
            "observation": encoding.observation(view),
            "action_mask": encoding.action_mask(view),
        }

    def view(self) -> View:
        """Give what a bot would be given in the place of the selected agent."""
        return self._table.view(self.possible_agents.index(self.agent_selection))
