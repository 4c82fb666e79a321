"""One module for each file format that was made for graphs."""
