"""Many models combined: bagging, forests, boosting and stacking."""
