"""How the game is made small enough to solve: the draw model, buckets, draw menus and the public tree. Internal."""
