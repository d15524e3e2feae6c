"""Papers and candidate repositories, from their files."""
