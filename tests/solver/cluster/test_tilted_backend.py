"""A solve with tilts on real worker processes. Its links are wider than any other's, and differ when it finishes."""

from badugi_solver.cluster.backend import connect
from badugi_solver.cluster.remote import Timeouts
from tests.solver.tilted import contents, solve_tiny, tiny


def test_workers_give_the_same_file(farm):
    farm.resize(2)
    with connect(farm.address, Timeouts(replacement=0)) as backend:
        stored = solve_tiny(backend=backend)
    assert contents(stored) == contents(tiny())
