"""A finished run of training."""

from typing import NamedTuple

from netlang.data.dataset import Dataset
from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.ir.unrolling import folded
from netlang.training.history import History
from netlang.training.recipe import Recipe
from netlang.training.scoring import Score, score


class Run(NamedTuple):
    written: Network
    network: Network  # as trained
    recipe: Recipe
    history: History
    failure: Diagnostic | None
    data: Dataset | None = None  # None if it learnt from expectations
    held_out: Dataset | None = None

    recurrent: Network | None = None  # the net that was unrolled to be trained

    @property
    def result(self) -> Network:
        return folded(self.recurrent, self.network) if self.recurrent else self.network

    @property
    def score(self) -> Score | None:
        return score(self.network, self.data) if self.data else None

    @property
    def test_score(self) -> Score | None:
        return score(self.network, self.held_out) if self.held_out else None

    def frames(self) -> list[tuple[int, Network]]:
        """The net after so many steps, from the first to the last."""
        states = dict([*self.history.frames, (self.history.steps, self.history.state)])
        return [(steps, self.history.network_at(state)) for steps, state in states.items()]
