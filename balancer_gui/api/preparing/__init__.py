"""The contract of a step that adds, drops, renames or recodes columns, or removes rows."""
