"""Random streams, the schemes that decide draws, and the one runner."""
