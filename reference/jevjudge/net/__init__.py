"""HTTP for every backend: credentials, one bounded attempt, and retries."""
