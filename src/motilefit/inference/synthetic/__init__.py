"""The synthetic likelihood (Wood 2010), for models with more parameters than ABC can fit in good time."""
