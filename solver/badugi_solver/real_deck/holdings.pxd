# Real holdings that draw from a private deck, and the tables of holdings.py as the kernels see them.
from libc.stdint cimport int32_t, uint32_t, uint64_t

from badugi_abstractions.tree cimport address
from badugi_solver.real_deck.cards cimport HAND_SIZE, N_CARDS, N_VALUES, Hand, Rng, card_bits, lowest_card, next_bits
from badugi_solver.features cimport N_FEATURES, Scale, running_counts, suit_length, suit_of

cdef enum:
    MAX_SEEN = 16
    EV_SIZE = N_VALUES * N_FEATURES  # a row of features for each hand value

cdef struct Held:
    Hand hand
    uint64_t seen

cdef struct Deck:
    const Hand* hands  # every hand, by the combinatorial number system
    const int32_t* ways  # (4, 52): what a card adds to that number, by its place among the four
    const Scale* scales  # by cards seen

cdef struct Outcomes:
    # One count drawn after one number of cards seen. Values that keep and break the same cards are of one kind.
    const int32_t* kinds  # by value
    int n_kinds
    const int32_t* starts  # where each kind's outcomes begin
    const int32_t* values
    const float* chances
    const float* shifts  # (outcomes, features): the chance, times the mean change of the features

cdef struct Sequence:
    # Points that fill the unit cube evenly, a coordinate for each card drawn.
    uint32_t point[HAND_SIZE]
    uint32_t step[HAND_SIZE]


cdef inline Deck view_deck(object deck) except *:
    return Deck(
        <Hand*> address(deck.hands, sizeof(Hand)), <int32_t*> address(deck.ways, 4), <Scale*> address(deck.scales, 4)
    )


cdef inline Outcomes view_outcomes(object found) except *:
    return Outcomes(
        <int32_t*> address(found.kinds, 4), len(found.starts) - 1, <int32_t*> address(found.starts, 4),
        <int32_t*> address(found.values, 4), <float*> address(found.chances, 4), <float*> address(found.shifts, 4),
    )


cdef inline Hand look_up_hand(const Deck* deck, uint64_t four) noexcept nogil:
    """`hand_of` for a bit for each of four cards."""
    cdef int place, number = 0
    for place in range(HAND_SIZE):
        number += deck.ways[place * N_CARDS + lowest_card(four)]
        four &= four - 1
    return deck.hands[number]


cdef inline uint64_t kept_by(const Held* held, int count) noexcept nogil:
    return card_bits(held.hand.cards, HAND_SIZE - count)


cdef inline Held replaced(const Deck* deck, const Held* held, int count, uint64_t new_cards) noexcept nogil:
    return Held(look_up_hand(deck, kept_by(held, count) | new_cards), held.seen | new_cards)


cdef inline Sequence even_sequence(int count, Rng* rng) noexcept nogil:
    """Steps by the powers of the root of x^(count + 1) = x + 1, the golden ratio for one card, from a random start."""
    cdef Sequence sequence
    cdef double step = 4294967296.0
    cdef double root = 1.6180339887 if count < 2 else 1.3247179572 if count == 2 else 1.2207440846
    cdef int i
    for i in range(HAND_SIZE):
        step /= 1.1673039783 if count == HAND_SIZE else root
        sequence.point[i], sequence.step[i] = <uint32_t> next_bits(rng), <uint32_t> step
    return sequence


cdef inline int unseen_card(uint64_t seen, int suits, int position) noexcept nogil:
    """The card at `position` when those not seen are laid out by rank within `suits`, two bits for each."""
    cdef uint64_t ones = 0x1111111111111ULL, differences
    cdef int turn, length, passed = 0, before = 0, so_far = 0
    for turn in range(3):
        length = suit_length(suit_of(~seen, (suits >> 2 * turn) & 3))
        so_far += length
        passed += so_far <= position
        before += length * (so_far <= position)
    cdef int suit = (suits >> 2 * passed) & 3
    # The card's rank is the first at which the running count is reached, so the first four bits that are all zero.
    differences = running_counts(suit_of(~seen, suit)) ^ (ones * (position - before + 1))
    return (lowest_card((differences - ones) & ~differences & (ones << 3)) & ~3) + suit


cdef inline Held draw_evenly(
    const Deck* deck, const Held* held, int n_seen, int count, Sequence* sequence
) noexcept nogil:
    """Draw at the sequence's next point. The suits kept come last, so hits and misses come in their due shares."""
    cdef int i, suit, is_new, suits = 0, placed = 0
    cdef uint64_t new_cards = 0
    if count == 0:
        return held[0]
    for i in range(-(HAND_SIZE - count), 4):
        suit = held.hand.cards[i + HAND_SIZE - count] & 3 if i < 0 else i
        is_new = ~(placed >> suit) & 1
        suits, placed = (suits << 2 * is_new) | (suit * is_new), placed | (1 << suit)
    for i in range(count):
        sequence.point[i] += sequence.step[i]
        new_cards |= 1ULL << unseen_card(
            held.seen | new_cards, suits, (<uint64_t> sequence.point[i] * (N_CARDS - n_seen - i)) >> 32
        )
    return replaced(deck, held, count, new_cards)
