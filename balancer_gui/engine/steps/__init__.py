"""Gives resamplers, normalisers and preparers one interface, for fitting and applying."""
