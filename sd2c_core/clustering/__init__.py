"""The network and its training: arrays in, arrays out. Needs only torch, NumPy and SciPy."""
