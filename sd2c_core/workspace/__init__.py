"""What the app keeps on disk, its background jobs, and every action on them."""
