"""Finding plugins, and running a recipe on a table to give a Result."""

from .old_pickles import stand_in_for_moved_modules

stand_in_for_moved_modules()
