"""HelioAI's sandbox, ledger and notebook export."""
