"""Provides an evaluation's training: its rows, folds, ways of training, classifier and decision threshold."""
