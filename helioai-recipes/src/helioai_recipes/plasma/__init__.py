"""The plasma formulary."""
