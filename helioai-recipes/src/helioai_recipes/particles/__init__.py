"""Particles: pitch angles and the onsets of energetic particle events."""
