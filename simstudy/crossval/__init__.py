"""Cross-validation with sampling in the correct and in the incorrect order."""
