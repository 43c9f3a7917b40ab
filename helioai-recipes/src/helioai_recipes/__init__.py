"""Cited space-physics methods for HelioAI."""
