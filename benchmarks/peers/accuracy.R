# Harrell's C of one R method in each outer fold.
# Usage: Rscript accuracy.R METHOD FOLDER FOLDS, where FOLDS has one digit per sample
suppressMessages(library(survival))
arguments <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(file.path(arguments[2], "clinical.csv"), colClasses = c(sample = "character"))
packed <- file.path(arguments[2], "expression.tsv.gz")
columns <- data.table::fread(cmd = paste("gzip -dc", shQuote(packed)), select = patients$sample)
genes <- t(as.matrix(columns))
colnames(genes) <- sprintf("gene%d", seq_len(ncol(genes)))
# glmnet refuses a time of zero.
outcome <- Surv(patients$time + 1, patients$event)

# Each method returns a function that gives the risk of new rows.
elastic_net <- function(x, y, inner, alpha, smallest) {
  tuned <- glmnet::cv.glmnet(x, y, family = "cox", alpha = alpha, nlambda = 40, lambda.min.ratio = smallest,
                             foldid = inner)
  function(new) as.numeric(predict(tuned, newx = new, s = "lambda.min"))
}
ridge <- function(x, y, inner) elastic_net(x, y, inner, 0, 0.001)
lasso <- function(x, y, inner) elastic_net(x, y, inner, 1, 0.2)

boosting <- function(x, y, inner) {
  path <- mboost::glmboost(x, y, family = mboost::CoxPH(), center = TRUE,
                           control = mboost::boost_control(mstop = 300))
  risks <- mboost::cvrisk(path, folds = 1 * outer(inner, 1:5, "!="), papply = lapply)
  weights <- coef(path[max(mboost::mstop(risks), 1)], which = "")
  function(new) as.numeric(new %*% weights)
}

forest <- function(x, y, inner) {
  wald <- vapply(seq_len(ncol(x)), function(j) {
    one <- coxph.fit(x[, j, drop = FALSE], y, strata = NULL, offset = NULL, init = NULL,
                     control = coxph.control(), weights = NULL, method = "efron", rownames = NULL, resid = FALSE)
    one$coefficients^2 / one$var[1]
  }, numeric(1))
  screened <- head(order(wald, decreasing = TRUE), 200)
  trees <- ranger::ranger(x = x[, screened], y = y, splitrule = "maxstat", num.threads = 1)
  function(new) rowSums(predict(trees, data = new[, screened], num.threads = 1)$chf)
}

set.seed(1)
method <- get(arguments[1])
folds <- strsplit(arguments[3], "")[[1]]
for (fold in sort(unique(folds))) {
  held <- folds == fold
  risk_of <- suppressWarnings(method(genes[!held, ], outcome[!held], rep_len(1:5, sum(!held))))
  cat(concordancefit(outcome[held], risk_of(genes[held, ]), reverse = TRUE)$concordance, "\n")
}
