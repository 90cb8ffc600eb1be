"""What every long job shares: seeds, threads, Dask, progress bars, checkpoints and safe files."""
