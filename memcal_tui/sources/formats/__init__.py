"""File readers. Each module has `read(path, options)`, which streams batches."""
