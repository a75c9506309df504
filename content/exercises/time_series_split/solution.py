def split_time_series(n_samples: int, n_splits: int) -> list[tuple[int, int]]:
    """Return each test block's (start, stop). n_splits < n_samples."""
    test_size = n_samples // (n_splits + 1)
    first_start = n_samples - n_splits * test_size
    starts = [first_start + index * test_size for index in range(n_splits)]
    return [(start, start + test_size) for start in starts]
