"""Solve, study and compare heads-up fixed-limit Badugi strategies.

The public API is what `__all__` lists: the functions, and the types that they take, return or hand to a user's code.
Every submodule is internal. The names stand in __init__.pyi and load on first use, for a quick start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
