"""The child process that does the window's long work, and the functions that the window runs there."""
