"""The scikit-learn estimators: validate, encode, grow, prune."""
