"""What every other part stands on: errors, random streams, compilation and row lists."""
