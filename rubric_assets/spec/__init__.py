"""The YAML model of an experiment."""
