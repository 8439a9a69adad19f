"""Each method as a way to set up the one network: guided, published, and the baselines."""
