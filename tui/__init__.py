"""The terminal: the explorer, the command line, and the drawing that they share."""
