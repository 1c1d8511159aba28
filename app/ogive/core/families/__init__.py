"""The families of distributions that `fit`, `qq` and `distribution` share."""
