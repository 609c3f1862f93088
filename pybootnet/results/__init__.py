"""Result objects and their tidy tables."""
