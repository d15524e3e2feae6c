"""A model's reading of two rubrics: which breaches of the one would the other notice?"""
