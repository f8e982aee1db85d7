"""From a manuscript to located steps to verdicts."""
