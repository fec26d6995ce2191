import numpy as np
from numpy.typing import NDArray

from badugi_solver.real_deck.aivat import Task
from badugi_solver.real_deck.dealing import Dealing
from badugi_solver.real_deck.margins import Margins

def deal_hands(dealing: Dealing | None, seed: int, n: int) -> NDArray[np.int16]: ...
def play_subgame(
    task: Task, margins: Margins, hands: NDArray[np.int16], scratch: NDArray[np.float32]
) -> tuple[NDArray[np.float64], NDArray[np.float32]]: ...
def seen_card_effects(
    seen: int, n_cards: int, opponent: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
