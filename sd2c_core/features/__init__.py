"""Terms to vectors: all that is independent of the seeds."""
