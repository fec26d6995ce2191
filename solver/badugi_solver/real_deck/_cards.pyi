import numpy as np
from numpy.typing import NDArray

from badugi_solver.real_deck.dealing import Dealing

def decks(dealing: Dealing | None, seed: int, first: int, count: int) -> NDArray[np.uint8]: ...
def read_hands(hands: NDArray[np.uint8]) -> tuple[NDArray[np.int16], NDArray[np.uint8]]: ...
