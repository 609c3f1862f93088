"""Checking a saved analysis by running it again."""
