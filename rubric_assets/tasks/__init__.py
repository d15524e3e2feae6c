"""One job outside a study, as both a command and the Python API do it."""
