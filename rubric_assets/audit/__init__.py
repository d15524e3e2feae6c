"""One paper and one repository, to a statement of where they differ."""
