"""An evaluation as people and programs read it: the verdict, its sentences, its tables and its JSON."""
