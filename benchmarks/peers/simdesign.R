# CPU seconds of a study of a trivial trial in SimDesign. Arguments: conditions, replications of each.
suppressMessages(library(SimDesign))
given <- as.integer(commandArgs(TRUE))
run <- function(conditions, reps) {
  runSimulation(
    createDesign(k = seq_len(conditions)), reps,
    generate = function(condition, fixed_objects) runif(1),
    analyse = function(condition, dat, fixed_objects) c(estimate = dat),
    summarise = function(condition, results, fixed_objects) colMeans(results),
    save = FALSE, verbose = FALSE, progress = FALSE
  )
}
invisible(run(1, 10))
cat(sum(system.time(run(given[1], given[2]))[1:2]), "\n")
