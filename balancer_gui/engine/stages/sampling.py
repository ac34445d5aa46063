"""Draws repeatable samples of rows, for figures that need only a part of a large table."""

import numpy as np

from ...numerics.statistics import sample_positions
from .block import Block


def sample(block: Block, most: int) -> Block:
    return block if len(block) <= most else block.take(sample_positions(len(block), most))


def class_sample(block: Block, label: int, most: int) -> Block:
    members = np.flatnonzero(block.labels == label)
    return block.take(members[sample_positions(len(members), most)])
