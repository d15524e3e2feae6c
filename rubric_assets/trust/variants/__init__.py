"""Changed copies of a good repository, made without running it or seeing a rubric."""
