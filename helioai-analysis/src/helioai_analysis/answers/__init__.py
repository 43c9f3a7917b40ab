"""Writing ledger values into an answer, and checking the numbers that a model types."""
