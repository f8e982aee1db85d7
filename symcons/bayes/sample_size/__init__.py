"""From which n the posterior is near its limit, with a stated probability."""
