"""HelioAI's command line."""
