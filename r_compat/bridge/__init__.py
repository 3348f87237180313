"""Real R inside a study, through rpy2. R starts on first use, once in each process."""
