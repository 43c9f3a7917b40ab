"""The contained process in which generated code runs."""
