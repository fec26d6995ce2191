"""Summing a draw's outcomes by bucket, into the records of moves.pxd."""
import numpy as np

from libc.math cimport lrintf
from libc.stdint cimport int32_t

from badugi_abstractions.tree cimport address
from badugi_solver.features cimport CONSTANT, N_FEATURES
from badugi_solver.real_deck.holdings cimport Outcomes, view_outcomes
from badugi_solver.simd.vectors cimport add_lanes, lanes, load, plus, plus_scaled, splat, times
from badugi_solver.training.moves cimport NO_SHIFT, SHIFT_STEP, Move

cdef float ONLY_CONSTANT[N_FEATURES]
ONLY_CONSTANT[:] = [i == CONSTANT for i in range(N_FEATURES)]


def tabulate_moves(
    draw, const int32_t[::1] order, const int32_t[::1] sources, const int32_t[::1] targets, const float[::1] shares,
    const float[:, ::1] deviations, int n_sources, int n_targets,
):
    """The `Outcomes` `draw` between buckets: the ends and the bytes of `Moves`.

    Each value has a bucket among `sources` and `targets`, a share of its source, and `deviations` from that one's mean
    features. `order` lists the values by source.
    """
    cdef Outcomes outcomes = view_outcomes(draw)
    cdef int32_t[::1] ends = np.zeros(n_sources, np.int32)
    cdef float[:, ::1] sums = np.zeros((n_targets, N_FEATURES), np.float32)
    packed = np.empty((n_sources * n_targets, sizeof(Move)), np.uint8)
    cdef Move* moves = <Move*> address(packed, 1)
    cdef int source, target, value, i, feature, n = 0, place = 0
    cdef lanes shift
    for source in range(n_sources):
        while place < order.shape[0] and sources[order[place]] == source:
            value, place = order[place], place + 1
            for i in range(outcomes.starts[outcomes.kinds[value]], outcomes.starts[outcomes.kinds[value] + 1]):
                shift = plus(load(&deviations[value, 0]), load(ONLY_CONSTANT))
                shift = plus_scaled(load(outcomes.shifts + i * N_FEATURES), shift, outcomes.chances[i])
                add_lanes(&sums[targets[outcomes.values[i]], 0], times(shift, splat(shares[value])))
        for target in range(n_targets):
            if sums[target, <int> CONSTANT] > 0:
                moves[n].chance, moves[n].target = sums[target, <int> CONSTANT], target
                sums[target, <int> CONSTANT] = 0
                for feature in range(N_FEATURES):
                    i = NO_SHIFT + lrintf(sums[target, feature] / moves[n].chance / SHIFT_STEP)
                    moves[n].shift[feature], sums[target, feature] = min(max(i, 0), 255), 0
                n += 1
        ends[source] = n
    return np.asarray(ends), packed[:n]
