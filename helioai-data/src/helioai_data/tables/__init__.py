"""Text tables, however they were saved. Time series and event lists are both read from them."""
