"""Transformers that scale, expand or encode features."""
