"""Did it help? Cross-validation with the recipe fitted inside each fold, scored on real rows only."""
