"""Reading a table and checking it once."""
