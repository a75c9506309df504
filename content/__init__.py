"""What is studied: concept pages, tables, the user's notes and their progress."""
