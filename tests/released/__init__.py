"""What version 1.0.0 wrote, answered and offered. These tests use the public API alone."""
