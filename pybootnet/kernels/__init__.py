"""Compiled numerics over plain arrays."""
