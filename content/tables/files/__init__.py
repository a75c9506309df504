"""Read a user's file: bytes to rows of cells, rows to a header and a body, cells to columns."""
