"""The SD2C autoencoder, its losses and loop, and its guided and published set-ups."""
