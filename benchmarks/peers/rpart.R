# CPU seconds of one rpart fit. Arguments: an .rds table with labels in y, and cp.
library(rpart)
given <- commandArgs(TRUE)
d <- readRDS(given[1])
# Surrogates are searched only where the table needs them, as in CART.
control <- rpart.control(minsplit = 2, cp = as.numeric(given[2]), xval = 0, maxcompete = 0,
                         maxsurrogate = if (anyNA(d) || sum(sapply(d, is.factor)) > 1) 5 else 0)
cpu <- function() sum(proc.time()[1:2])
invisible(rpart(y ~ ., head(d, 100), control = control))
start <- cpu(); fits <- 0
while (fits == 0 || cpu() - start < 0.25) {
  rpart(y ~ ., d, control = control); fits <- fits + 1
}
cat((cpu() - start) / fits, "\n")
