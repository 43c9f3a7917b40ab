"""What the recipes share: constants, statistics and known-answer checks."""
