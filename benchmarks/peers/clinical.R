# Prints the CPU seconds of one piece of work by R's survival package, with the data in memory.
#   Rscript clinical.R WORK FILE CAP      (work that outlasts CAP seconds is stopped, and CAP is printed)
# FILE holds doubles by column: time, status (2 is a competing event), group and ten covariates.
suppressMessages(library(survival))
arguments <- commandArgs(trailingOnly = TRUE)
work <- arguments[1]
terms <- paste0("x", 1:10)
values <- matrix(readBin(arguments[2], "double", file.size(arguments[2]) / 8), ncol = 13)
all_rows <- setNames(as.data.frame(values), c("time", "status", "group", terms))

# Does what is not to be timed, and returns what is.
prepare <- function(d) {
  model <- reformulate(terms, quote(Surv(time, status == 1)))
  x <- as.matrix(d[terms])
  y <- Surv(d$time, d$status == 1)
  switch(work,
    cox = function() coxph.fit(x, y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE),
    curves = function() list(survfit(y ~ group, d), survdiff(y ~ group, d)),
    zph = {
      fit <- coxph(model, d, x = TRUE)
      function() cox.zph(fit)
    },
    stepwise = function() MASS::stepAIC(do.call(coxph, list(model, quote(d))), direction = "both", trace = 0),
    fine_gray = function() {
      d$id <- seq_len(nrow(d))
      long <- finegray(reformulate(c(terms, "id"), quote(Surv(time, factor(status)))), d, etype = "1")
      coxph(reformulate(terms, quote(Surv(fgstart, fgstop, fgstatus))), long, weights = fgwt, cluster = id)
    },
    crr = function() cmprsk::crr(d$time, d$status, x)
  )
}

d <- all_rows[1:200, ]
invisible(prepare(d)())
d <- all_rows
timed <- prepare(d)
seconds <- function() sum(system.time(timed())[c("user.self", "sys.self")])
cap <- as.numeric(arguments[3])
if (is.finite(cap)) {
  # Compiled code cannot be interrupted, so it runs in a child.
  child <- parallel::mcparallel(seconds())
  found <- parallel::mccollect(child, wait = FALSE, timeout = cap)
  if (is.null(found)) tools::pskill(child$pid, tools::SIGKILL)
  cat(if (is.null(found)) cap else found[[1]], "\n")
} else {
  cat(seconds(), "\n")
}
