"""Plots that return matplotlib figures. None of them uses pyplot or needs a display."""
