"""Linear models. `model.regress` is the way in."""
