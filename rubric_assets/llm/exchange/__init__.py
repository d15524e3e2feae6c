"""The exchange folder: requests go out as files, and replies come back as files."""
