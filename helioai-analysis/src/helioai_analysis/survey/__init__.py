"""One recipe over every event of a catalogue, with no model in the loop."""
