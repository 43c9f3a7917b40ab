"""HelioAI provider that answers common questions with no model and no key."""
