"""Workspaces, models and runs on disk: JSON, Parquet and .npy, never pickle."""
