"""Where the divergence from the truth is least on the support of the prior, and how much more it is elsewhere."""
