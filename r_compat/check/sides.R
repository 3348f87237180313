# R's side of each comparison. The Python function of the same name in sides.py must give the same values.

start <- function(seed, sample_kind) {
  suppressWarnings(set.seed(seed, "Mersenne-Twister", "Inversion", sample_kind))
}

generator <- function(seed, sample_kind, calls) {
  start(seed, sample_kind)
  drawn <- lapply(calls, function(call) do.call(call$name, call$arguments))
  list(drawn = as.double(unlist(drawn)), next_uniform = runif(1))
}

grow <- function(data, control) {
  rpart::rpart(y ~ ., data, method = "class", control = do.call(rpart::rpart.control, c(control, xval = 0)))
}

tree <- function(X, y, X_new, control) {
  fit <- grow(data.frame(X, y = factor(y, 0:1)), control)
  frame <- fit$frame
  inner <- frame[frame$var != "<leaf>", ]
  # For each inner node, `splits` has the chosen split, its competitors, then its surrogates.
  chosen <- cumsum(c(1, 1 + inner$ncompete + inner$nsurrogate))[seq_len(nrow(inner))]
  surrogates <- rep(chosen + inner$ncompete, inner$nsurrogate) + sequence(inner$nsurrogate)
  # A letter for each level, or for the rows below and above a cut.
  sides <- function(i) {
    kind <- fit$splits[i, "ncat"]
    if (kind == -1) return("LR")
    if (kind == 1) return("RL")
    paste(c("L", "-", "R")[fit$csplit[fit$splits[i, "index"], seq_len(kind)]], collapse = "")
  }
  describe <- function(rows) list(
    column = as.character(rownames(fit$splits)[rows]),
    cut = as.double(ifelse(fit$splits[rows, "ncat"] > 1, NA, fit$splits[rows, "index"])),
    sides = vapply(rows, sides, "")
  )
  c(
    list(node = as.double(rownames(frame)), n = frame$n, label = frame$yval - 1),
    split = describe(chosen),
    list(improve = as.double(fit$splits[chosen, "improve"])),
    list(surrogate.node = rep(as.double(rownames(inner)), inner$nsurrogate)),
    surrogate = describe(surrogates),
    list(
      probability = unname(predict(fit, X_new, type = "prob")[, 2]),
      prediction = as.integer(predict(fit, X_new, type = "class")) - 1
    )
  )
}

# DMwR's functions with a matrix product that adds left to right, whatever the BLAS does.
smote_without_blas <- function() {
  package <- asNamespace("DMwR")
  scope <- new.env(parent = package)
  scope$`%*%` <- function(a, b) cbind(Reduce(`+`, lapply(seq_along(b), function(j) a[, j] * b[j])))
  for (name in ls(package)) {
    if (is.function(package[[name]])) scope[[name]] <- `environment<-`(package[[name]], scope)
  }
  scope$SMOTE
}

smote <- function(X, y, perc_over, perc_under, k, target_position, seed, sample_kind, blas = TRUE) {
  data <- data.frame(X, y = factor(y, 0:1))[append(names(X), "y", target_position)]
  sampler <- if (blas) DMwR::SMOTE else smote_without_blas()
  start(seed, sample_kind)
  sampled <- suppressWarnings(sampler(y ~ ., data, perc.over = perc_over, k = k, perc.under = perc_under))
  values <- sampled[names(X)]
  factors <- vapply(values, is.factor, NA)
  values[factors] <- lapply(values[factors], function(column) as.integer(column) - 1)
  list(y = as.integer(sampled$y) - 1, X = matrix(unlist(values), nrow(values)), next_uniform = runif(1))
}

measures <- function(y, scores, threshold) {
  curve <- pROC::roc(y, scores, levels = 0:1, direction = "<", quiet = TRUE)
  wanted <- c("sensitivity", "specificity", "accuracy", "tp", "fp", "fn")
  at <- as.list(unlist(pROC::coords(curve, threshold, "threshold", ret = wanted, transpose = FALSE)))
  list(
    auc = as.double(curve$auc), gm = sqrt(at$sensitivity * at$specificity),
    f1 = 2 * at$tp / (2 * at$tp + at$fp + at$fn),
    pa = at$accuracy, pa_min = at$sensitivity, pa_maj = at$specificity
  )
}

replication <- function(n, p, n_min, folds, samplers, seed, sample_kind) {
  resample <- function(data, sampler) {
    minority <- which(data$y == 1)
    majority <- which(data$y == 0)
    if (sampler == "none") return(data)
    if (sampler == "under") return(data[c(minority, sample(majority, length(minority))), ])
    if (sampler == "over") return(data[c(majority, sample(minority, length(majority), TRUE)), ])
    perc_over <- as.double(sub("smote", "", sampler))
    DMwR::SMOTE(y ~ ., data, perc.over = perc_over, k = min(5, length(minority) - 1), perc.under = 100)
  }
  score <- function(train, test) {
    fit <- grow(train, list(minsplit = 2))
    truth <- test$y == 1
    called <- predict(fit, test, type = "class") == 1
    ranks <- rank(predict(fit, test, type = "prob")[, 2])
    within <- c(mean(called[truth]), mean(!called[!truth]))
    auc <- (mean(ranks[truth]) - (sum(truth) + 1) / 2) / sum(!truth)
    c(auc, sqrt(prod(within)), 2 * sum(called & truth) / sum(called + truth), mean(called == truth), within)
  }
  cross_validate <- function(data, sampler) {
    fold <- integer(nrow(data))
    for (label in 0:1) fold[data$y == label] <- sample(rep_len(seq_len(folds), sum(data$y == label)))
    rowMeans(sapply(seq_len(folds), function(f) score(resample(data[fold != f, ], sampler), data[fold == f, ])))
  }
  start(seed, sample_kind)
  data <- data.frame(matrix(rnorm(n * p), n), y = factor(rep(1:0, c(n_min, n - n_min)), 0:1))
  arms <- list()
  for (sampler in samplers) {
    arms[[paste0(sampler, ".correct")]] <- cross_validate(data, sampler)
    if (sampler != "none") arms[[paste0(sampler, ".incorrect")]] <- cross_validate(resample(data, sampler), "none")
  }
  c(arms, next_uniform = runif(1))
}

versions <- function(packages) {
  version_of <- function(package) {
    if (nzchar(system.file(package = package))) format(utils::packageVersion(package)) else "not installed"
  }
  c(list(R = format(getRversion())), sapply(packages, version_of, simplify = FALSE), BLAS = extSoftVersion()[["BLAS"]])
}

function(side, case) {
  on.exit(RNGkind(sample.kind = "Rejection"))
  do.call(side, case, envir = parent.env(environment()))
}
