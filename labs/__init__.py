"""The labs. Each module directly in this folder is one lab, named by its file."""
