"""Training, strategy files and evaluation. Internal."""
