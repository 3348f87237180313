# The 11-arm null study on rpart and DMwR. Arguments: n, p, minority share, folds, seconds to spend.
# Prints CPU seconds per replication.
suppressMessages({ library(rpart); library(DMwR) })
given <- as.numeric(commandArgs(TRUE))
n <- given[1]; p <- given[2]; n_min <- round(n * given[3]); folds <- given[4]
control <- rpart.control(minsplit = 2, maxdepth = 30, xval = 0, maxsurrogate = 0, maxcompete = 0)

deal <- function(y) {
  fold <- integer(length(y))
  fold[order(y, runif(length(y)))] <- seq_along(y) %% folds
  fold
}

resample <- function(d, sampler) {
  few <- which(d$y == "1"); many <- which(d$y == "0")
  switch(sampler,
    none = d,
    under = d[c(sample(many, length(few)), few), ],
    over = d[c(many, sample(few, length(many), replace = TRUE)), ],
    SMOTE(y ~ ., d, perc.over = as.numeric(sampler), perc.under = 100, k = min(5, length(few) - 1))
  )
}

measures <- function(positive, score) {
  called <- score > 0.5; m <- sum(positive)
  pa_min <- mean(called[positive]); pa_maj <- mean(!called[!positive])
  c((sum(rank(score)[positive]) - m * (m + 1) / 2) / m / sum(!positive), sqrt(pa_min * pa_maj),
    2 * sum(called & positive) / (sum(called) + m), mean(called == positive), pa_min, pa_maj)
}

cross_validate <- function(d, fold, sampler) {
  rowMeans(sapply(unique(fold), function(f) {
    tree <- rpart(y ~ ., resample(d[fold != f, ], sampler), method = "class", control = control)
    measures(d$y[fold == f] == "1", predict(tree, d[fold == f, ])[, 2])
  }))
}

replicate_once <- function() {
  d <- data.frame(matrix(rnorm(n * p), n), y = factor(as.integer(seq_len(n) <= n_min)))
  fold <- deal(d$y)
  cross_validate(d, fold, "none")
  for (sampler in c("under", "over", "100", "200", "500")) {
    cross_validate(d, fold, sampler)
    sampled <- resample(d, sampler)
    cross_validate(sampled, deal(sampled$y), "none")
  }
}

cpu <- function() sum(proc.time()[1:2])
set.seed(1)
if (n * p <= 10000) replicate_once()  # R compiles a function on its first calls
start <- cpu(); reps <- 0
repeat {
  replicate_once(); reps <- reps + 1
  if (cpu() - start >= given[5]) break
}
cat((cpu() - start) / reps, "\n")
