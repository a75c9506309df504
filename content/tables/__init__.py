"""Tables of data: bundled, generated, and read from the user's files."""
