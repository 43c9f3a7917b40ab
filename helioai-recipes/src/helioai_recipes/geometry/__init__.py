"""Geometry: the Parker spiral, propagation and coordinate frames."""
