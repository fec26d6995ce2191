"""The primitives of cards.pxd for Python: the decks of a match, and the kernels' reading of a hand."""
import numpy as np

from libc.stdint cimport int16_t, uint8_t, uint64_t

from badugi_solver.real_deck.cards cimport HAND_SIZE, N_CARDS, Dealer, Hand, Rng, deal, hand_of, rng_for, view_dealer


def decks(dealing, uint64_t seed, uint64_t first, Py_ssize_t count):
    """The decks of deals `first` onwards, uint8 (count, 52)."""
    cdef uint8_t[:, ::1] out = np.empty((count, N_CARDS), np.uint8)
    cdef Dealer dealer = view_dealer(dealing)
    cdef Py_ssize_t i
    cdef Rng rng
    for i in range(count):
        rng = rng_for(seed, first + i, 0)
        deal(&dealer, &rng, &out[i, 0])
    return np.asarray(out)


def read_hands(const uint8_t[:, ::1] hands):
    """For uint8 (n, 4) cards: each hand's value (n,), and its cards best first (n, 4)."""
    cdef int16_t[::1] values = np.empty(len(hands), np.int16)
    cdef uint8_t[:, ::1] ordered = np.empty((len(hands), HAND_SIZE), np.uint8)
    cdef Py_ssize_t i, j
    cdef Hand hand
    for i in range(len(hands)):
        hand = hand_of(&hands[i, 0])
        values[i] = hand.value
        for j in range(HAND_SIZE):
            ordered[i, j] = hand.cards[j]
    return np.asarray(values), np.asarray(ordered)
