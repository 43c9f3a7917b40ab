"""Lists of events: reading, selecting and saving them, and fetching data round them."""
