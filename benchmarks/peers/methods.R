# Prints the CPU seconds of one fit of an R peer, with its inner 10-fold tuning and the data in memory.
#   Rscript methods.R METHOD FOLDER      (FOLDER holds clinical.csv and expression.tsv.gz)
suppressMessages(library(survival))
arguments <- commandArgs(trailingOnly = TRUE)
method <- arguments[1]
patients <- read.csv(file.path(arguments[2], "clinical.csv"), colClasses = c(sample = "character"))
matrix_file <- read.delim(file.path(arguments[2], "expression.tsv.gz"), check.names = FALSE, quote = "")
genes <- t(as.matrix(matrix_file[patients$sample]))
colnames(genes) <- sprintf("g%d", seq_len(ncol(genes)))
rm(matrix_file)
outcome <- Surv(patients$time + 1, patients$event)  # glmnet takes no time of zero; ranks are unchanged
fold <- seq_len(nrow(genes)) %% 10 + 1

wald <- function(x) {
  control <- coxph.control()
  z <- numeric(ncol(x))
  for (j in seq_along(z)) {
    fit <- coxph.fit(x[, j, drop = FALSE], outcome, NULL, NULL, NULL, control, NULL, "efron", NULL, FALSE)
    z[j] <- fit$coefficients / sqrt(fit$var[1])
  }
  z
}

fit <- switch(method,
  screen = wald,
  ridge = function(x) glmnet::cv.glmnet(x, outcome, family = "cox", alpha = 0, nlambda = 100, foldid = fold),
  lasso = function(x) {
    glmnet::cv.glmnet(x, outcome, family = "cox", nlambda = 100, lambda.min.ratio = 0.05, foldid = fold)
  },
  boosting = function(x) {
    control <- mboost::boost_control(mstop = 500, nu = 0.1)
    model <- mboost::glmboost(x, outcome, family = mboost::CoxPH(), center = TRUE, control = control)
    mboost::cvrisk(model, folds = outer(fold, 1:10, "!=") + 0, papply = lapply)
  },
  forest = function(x) {
    best <- head(order(abs(wald(x)), decreasing = TRUE), 200)
    ranger::ranger(
      x = x[, best], y = outcome, num.trees = 500, mtry = 5, splitrule = "maxstat", num.threads = 1
    )
  },
  stop("unknown method: ", method)
)

cpu_seconds <- function(x) sum(system.time(suppressWarnings(fit(x)))[c("user.self", "sys.self")])
invisible(cpu_seconds(genes[, 1:10]))  # loads and compiles the packages
# The screen is short, and other peers are stated as multiples of it, so it is timed three times.
cat(median(replicate(if (method == "screen") 3 else 1, cpu_seconds(genes))), "\n")
