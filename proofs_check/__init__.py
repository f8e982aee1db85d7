"""The trusted checker: it reads a statement and replays its certificate."""
