"""How good a strategy is: comparisons, the best response, and the opponents and bots that it meets."""
