# The R half of every call from Python. Only `define` parses text, and only the code that a user gave as code.

# Evaluate `expression` on a stream of its own, and leave the session's stream as it was.
# `seed` is a seed or a whole .Random.seed.
with_seed <- function(seed, expression) {
  session <- globalenv()
  before <- session$.Random.seed
  on.exit(if (is.null(before)) rm(".Random.seed", envir = session) else session$.Random.seed <- before)
  if (length(seed) == 1) set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection") else session$.Random.seed <- seed
  expression
}

# The seed gives every worker the same function, even if the code draws numbers before defining it.
define <- function(code) {
  scope <- new.env(parent = globalenv())
  with_seed(1, eval(parse(text = code, keep.source = FALSE, encoding = "UTF-8"), scope))
}

# Call `f`, and give list(value, warnings), or list(NULL, warnings, error, missing package).
run <- function(f, arguments, seed) {
  # Arguments go in as variables, since functions that deparse their call would spell out the data.
  variables <- sprintf("argument%d", seq_along(arguments))
  symbols <- lapply(variables, as.name)
  names(symbols) <- names(arguments)
  names(arguments) <- variables
  scope <- list2env(arguments, parent = globalenv())
  invocation <- as.call(c(f, symbols))
  warned <- character()
  tryCatch(
    withCallingHandlers(
      list(if (is.null(seed)) eval(invocation, scope) else with_seed(seed, eval(invocation, scope)), warned),
      warning = function(w) {
        warned <<- union(warned, conditionMessage(w))
        tryInvokeRestart("muffleWarning")
      },
      packageStartupMessage = function(m) tryInvokeRestart("muffleMessage")
    ),
    error = function(e) {
      list(NULL, warned, conditionMessage(e), if (inherits(e, "packageNotFoundError")) e$package)
    }
  )
}

# A data frame from a matrix in which the columns `factors` hold codes from 0.
decode <- function(values, names, factors, levels, ordered) {
  columns <- lapply(seq_along(names), function(j) values[, j])
  columns[factors] <- Map(function(codes, levels, ordered) {
    structure(as.integer(codes) + 1L, levels = levels, class = c(if (ordered) "ordered", "factor"))
  }, columns[factors], levels, ordered)
  structure(columns, names = names, class = "data.frame", row.names = .set_row_names(nrow(values)))
}

# The formula `response ~ .` for the last column, built as a call so that its name is never parsed.
response_formula <- function(data) {
  eval(call("~", as.name(names(data)[ncol(data)]), quote(.)), globalenv())
}

# What a sampler returned, as an integer column of row numbers or as the matrix that `decode` would turn into it.
encode <- function(sampled, original) {
  if (is.numeric(sampled) && is.null(dim(sampled))) {
    if (!all(sampled %in% seq_len(nrow(original)))) stop("a sampler's row numbers must run from 1 to nrow(data)")
    return(cbind(as.integer(sampled)))
  }
  if (!is.data.frame(sampled)) stop("a sampler must return a data frame or row numbers, not a ", class(sampled)[1])
  positions <- if (identical(names(sampled), names(original))) seq_along(original) else match(names(original), names(sampled))
  if (anyNA(positions)) stop("the sampler's data frame lacks the column ", names(original)[is.na(positions)][1])
  columns <- Map(function(new, old, name) {
    if (!is.factor(old)) {
      if (!is.numeric(new) && !is.logical(new)) stop("the sampler made the numeric column ", name, " a ", class(new)[1])
      return(as.double(new))
    }
    codes <- match(as.character(new), levels(old)) - 1
    unknown <- is.na(codes) & !is.na(new)
    if (any(unknown)) stop("the sampler put ", new[unknown][1], " in column ", name, ", which has no such level")
    codes
  }, unclass(sampled)[positions], original, names(original))
  matrix(unlist(columns, use.names = FALSE), ncol = ncol(original))
}

# What a trial returned, with named vectors as lists.
as_rows <- function(result) {
  if (is.data.frame(result)) return(result)
  as_row <- function(row) {
    if (is.null(names(row)) || !all(nzchar(names(row))) || anyDuplicated(names(row))) {
      stop("a trial must return values with a name each, as in list(estimate = 1, se = 2), or a data frame")
    }
    as.list(unclass(row))
  }
  if (is.list(result) && is.null(names(result))) lapply(result, as_row) else as_row(result)
}

# What a model's prediction returned, as a matrix with a column for each class.
probabilities <- function(answer, classes, rows) {
  if (is.data.frame(answer)) answer <- as.matrix(answer)
  if (!is.numeric(answer)) stop("predict_code must return probabilities, not a ", class(answer)[1])
  if (length(classes) == 2 && NCOL(answer) == 1) answer <- cbind(1 - c(answer), c(answer))
  if (NROW(answer) != rows || NCOL(answer) != length(classes)) {
    stop(sprintf("predict_code returned %d by %d values for %d rows and %d classes",
                 NROW(answer), NCOL(answer), rows, length(classes)))
  }
  if (anyNA(answer)) stop("predict_code returned NA. Does the model accept missing values?")
  if (any(answer < -1e-9 | answer > 1 + 1e-9)) {
    stop("predict_code must return probabilities from 0 to 1. A glm needs type = \"response\".")
  }
  if (setequal(colnames(answer), classes)) answer <- answer[, match(classes, colnames(answer))]
  matrix(as.double(answer), rows)
}
