"""Finding the passages of a repository and a paper that bear on a criterion."""
