"""Search for certificates and counterexamples. Nothing here is trusted: the checker replays what is found."""
