"""Bringing papers and candidates into a project: from files, the web and public benchmarks."""
