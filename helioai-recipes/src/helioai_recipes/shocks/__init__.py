"""Shocks: finding them, their geometry, their speed and their jump conditions."""
