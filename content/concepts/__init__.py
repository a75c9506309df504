"""The concept pages, and the syllabus that orders them."""
