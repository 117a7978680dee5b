"""Copies: pointers into the past, on either strand, vote for the symbols that they read."""

import numpy as np

from entcli import Array, kernel
from entcli_plugins.numerics.compression.decisions import Tree
from entcli_plugins.numerics.compression.mixer import SILENT
from entcli_plugins.numerics.compression.predictors.pointers import (
    POINTERS,
    ROUND,
    admit,
    is_followed,
    realign,
    retire,
    score,
)
from entcli_plugins.numerics.compression.predictors.seeds import (
    DISTANCE,
    INDEX,
    STRAND,
    SeedIndex,
    choose_seeds,
)
from entcli_plugins.numerics.compression.predictors.votes import (
    SITUATIONS,
    announce,
    clear,
    learn_trust,
    make_votes,
    weigh,
)
from entcli_plugins.numerics.compression.span import Span

# So many proposals are checked at one place, which bounds the time in a simple repeat.
_TRIES = 2


class Copies:
    """It is silent while it follows no copy. `only_close` leaves out all but the longest seeds."""

    weights = (0.3, 0.0, 0.2, 0.2)
    situations = SITUATIONS

    def __init__(self, tree: Tree, length: int, only_close: bool = False) -> None:
        self._chance = 1 - 1 / max(tree.size, 2)
        seeds = choose_seeds(tree)[: 1 if only_close else None]
        self._indexes = [SeedIndex(tree, seed, length) for seed in seeds]
        self._positions = np.zeros((2, POINTERS), np.int64)
        self._misses = np.zeros((2, POINTERS), np.float32)
        self._votes = make_votes(tree.levels, self._chance)
        # The number of active pointers, where the record began, the place that is due next, and
        # whether the votes need clearing, as they seldom do after a short record.
        self._progress = np.array([0, 0, 0, True], np.int64)

    def trim(self) -> None:
        for index in self._indexes:
            index.trim()

    def predict(self, span: Span, inputs: Array, column: int, situations: Array) -> None:
        proposals = np.concatenate([index.propose(span) for index in self._indexes])
        proposals = proposals.take(proposals[:, INDEX].argsort(kind="stable"), axis=0)
        _predict(
            span.codes, span.places, span.ages, span.windows, proposals, self._chance,
            self._positions, self._misses, *self._votes, self._progress, inputs, column, situations,
            span.learns,
        )  # fmt: skip


@kernel
def _predict(
    codes: Array, places: Array, ages: Array, windows: Array, proposals: Array, chance: float,
    positions: Array, misses: Array, ballots: Array, tally: Array, scale: Array, trust: Array,
    verdicts: Array, progress: Array, inputs: Array, column: int, situations: Array, learns: bool,
) -> None:  # fmt: skip
    pointers = positions[0], positions[1], misses[0], misses[1]
    votes = ballots, tally, scale, trust, verdicts
    levels, taken = inputs.shape[1], 0
    active, origin, due, has_voted = progress[0], progress[1], progress[2], progress[3]
    for index in range(len(places)):
        place, age = places[index], ages[index]
        if age == 0:
            active, origin = 0, place if learns else origin
            if has_voted:
                clear(votes)
            has_voted = 0
        elif place != due or age % ROUND == 0:
            active = retire(pointers, active, place - due, origin, chance)
        due, tries = place + 1, 0
        while taken < len(proposals) and proposals[taken, INDEX] == index:
            source, step = place - proposals[taken, DISTANCE], 1 - 2 * proposals[taken, STRAND]
            taken += 1
            is_inside = origin + ROUND * (step < 0) <= source < place
            if tries < _TRIES and is_inside and not is_followed(pointers, active, source):
                active = admit(pointers, active, codes, place, origin, source, step, chance)
                tries += 1
        if not active:
            situations[index, 0] = SILENT
            continue
        symbol, has_voted = codes[place], 1
        leader = weigh(votes, pointers, active, codes)
        for level in range(levels):
            logits = inputs[index, level, column:]
            situations[index, level] = announce(votes, leader, symbol, level, levels, logits)
        learn_trust(votes, active, age, symbol)
        slipped = score(pointers, active, ballots[0], symbol)
        if slipped >= 0:
            window = windows[index] << levels | symbol
            active = realign(pointers, active, slipped, codes, place, origin, window, levels)
    progress[0], progress[1], progress[2], progress[3] = active, origin, due, has_voted
