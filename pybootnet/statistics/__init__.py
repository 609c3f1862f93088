"""From a stack of graphs to centralities, intervals and stability."""
