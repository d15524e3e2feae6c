"""Intrinsic and extrinsic metrics, and their statistics."""
