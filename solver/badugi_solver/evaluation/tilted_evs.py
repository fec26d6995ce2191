"""What each action is worth to one real holding of a tilted strategy.

The model knows the EVs of the holding's level, against tables that leave out the opponent's tilt. Training knew more:
at each step that looks at the cards, what going on gains with them (`Steps.gains_bb`). So the level's EVs are shifted
until each such step shows that gain.
"""

import numpy as np
from numpy.typing import NDArray

from badugi_game.values import Vector

#: In big blinds. An action that leads the strategy's main one by no more than this is not trusted to be better.
MODEL_GAP_BB = 0.25


def shifted_evs(evs: Vector, level_chances: Vector, chances: Vector, gains: Vector, can_fold: bool) -> Vector:
    """The level's `evs` (actions,), given how it plays, how the holding does, and the holding's `gains` (steps,).

    A fold keeps its EV. Otherwise the side of a step that the level takes less often moves more.

    >>> mix, second = np.array([0.5, 0.5]), np.array([0.0, 1.0])
    >>> shifted_evs(np.array([0, -0.25]), mix, second, np.array([0.5]), True).tolist()
    [0.0, 0.5]
    >>> shifted_evs(np.array([1.0, 1.0]), mix, second, np.array([0.5]), False).tolist()
    [0.75, 1.25]
    """
    evs = evs.copy()
    for step in np.flatnonzero(~np.isnan(gains))[::-1]:
        later = slice(step + 1, len(gains) + 1)
        goes_on = chances[later].any()
        going = np.average(evs[later], weights=chances[later]) if goes_on else evs[later].max()
        # A holding that takes both sides lies on the threshold.
        gain = 0.0 if goes_on and chances[step] else gains[step]
        if step or not can_fold:
            share = level_chances[step + 1 :].sum() / (level_chances[step:].sum() or 1)
            # A player can always give up, so nothing is pushed below a fold.
            evs[step] = max(evs[step] - share * (evs[step] + gain - going), min(evs[step], 0))
        evs[step + 1 :] += evs[step] + gain - going
    return evs


def without_model_gap(evs: Vector, chances: Vector, allowed: NDArray[np.bool_], can_fold: bool) -> Vector:
    """`evs`, with the `allowed` actions that lead the likeliest by a little made equal to it.

    >>> without_model_gap(np.array([0, -0.1, 0.2]), np.array([0, 1, 0]), np.full(3, True), True).tolist()
    [0.0, 0.0, 0.0]
    >>> without_model_gap(np.array([1.0, 2.0]), np.array([1, 0]), np.full(2, True), False).tolist()
    [1.0, 2.0]
    """
    main = int(chances.argmax())
    shared = evs[0] if can_fold and allowed[0] and 0 < evs[0] - evs[main] <= MODEL_GAP_BB else evs[main]
    leading = allowed & (evs > evs[main]) & (evs <= shared + MODEL_GAP_BB)
    leading[main] = True
    return np.where(leading, shared, evs)
