"""Each document's chance of mentioning each cluster, and the passage in which it does."""
