"""HelioAI's product catalogue and search."""
