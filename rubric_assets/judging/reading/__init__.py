"""`evidence: repository`: the judge that reads the repository, and looks before it fails."""
