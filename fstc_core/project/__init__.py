"""A project on disk: its store, its jobs and their worker."""
