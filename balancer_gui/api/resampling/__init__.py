"""This package defines what a resampler implements, and the parts that most resamplers are built from."""
