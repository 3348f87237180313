# CPU seconds of one call. Arguments: code that prepares it, and the call.
given <- commandArgs(TRUE)
invisible(suppressMessages(eval(str2expression(given[1]))))
call <- eval(str2lang(paste("function()", given[2])))
for (count in 2^(0:30)) {
  used <- sum(system.time(for (i in seq_len(count)) call(), gcFirst = FALSE)[1:2])
  if (used >= 0.5 || (count > 1 && used >= 0.08)) break  # a short first call only warms up
}
cat(used / count, "\n")
