"""A session as a notebook that runs with no HelioAI installed."""
