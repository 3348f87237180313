"""rpart's classification tree for two classes: ranking, split search, growth with pruning, and prediction."""
