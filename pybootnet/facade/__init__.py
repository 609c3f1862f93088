"""bootnet's function names and arguments."""
