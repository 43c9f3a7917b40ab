"""HelioAI's data sources: the speasy archives and a synthetic sample."""
