"""One class for each kind of correction. `base` says what each must be able to do."""
