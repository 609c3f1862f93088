"""One module per bootnet default: its options, and a fit of many draws."""
