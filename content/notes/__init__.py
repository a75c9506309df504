"""The user's own notes and cards."""
