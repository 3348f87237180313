"""Fresh cases run on both sides, to show that simstudy and the R on this machine agree."""
