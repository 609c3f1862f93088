"""From a batch of draws to a stack of correlation matrices."""
