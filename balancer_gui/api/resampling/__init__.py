"""What a resampler is given and gives back, and the parts that most are built from."""
