"""Range-against-range Discounted CFR, and everything around a long solve."""
