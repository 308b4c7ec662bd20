# Writes options.json: R's results for combinations of options, on a simulated cohort with tied times.
#   Rscript options.R
library(survival)
set.seed(4)
n <- 160
d <- data.frame(x = round(rnorm(n), 2), arm = rbinom(n, 1, 0.5), site = sample(1:3, n, TRUE), family = sample(1:40, n, TRUE),
  w = round(runif(n, 0.3, 3), 1), entry = sample(0:4, n, TRUE))
d$time <- d$entry + ceiling(rexp(n, 0.12 * exp(0.4 * d$x + 0.3 * d$x^2 - 0.5 * d$arm)))
d$status <- sample(0:2, n, TRUE, c(0.25, 0.55, 0.2))
d$event <- d$status == 1
estimates <- function(f) list(coef = unname(coef(f)), se = unname(sqrt(diag(f$var))))
out <- list(survival = as.character(packageVersion("survival")), data = d[names(d) != "event"])

for (ties in c("efron", "breslow")) {
  f <- coxph(Surv(entry, time, event) ~ x + arm + strata(site), d, weights = w, cluster = family, ties = ties)
  s <- summary(survfit(f, data.frame(x = 1, arm = 1, site = 2)), times = c(3, 9))
  out[[ties]] <- c(estimates(f), list(robust_score = c(f$rscore), zph = unname(cox.zph(f)$table[, 1]),
    concordance = unname(f$concordance[c("concordance", "std")]), cumhaz = c(s$cumhaz), cumhaz_se = c(s$std.err / s$surv)))
}
out$exact <- estimates(coxph(Surv(time, event) ~ x + arm + strata(site), d, ties = "exact"))
out$offset <- with(list(f = coxph(Surv(time, event) ~ arm + offset(x), d, weights = round(w + 1))), c(estimates(f), list(loglik = f$loglik)))
out$landmark <- estimates(coxph(Surv(time - 4, event) ~ x + arm, d, subset = time > 4))
out$univariable <- c(coef(coxph(Surv(time, event) ~ x, d)), coef(coxph(Surv(time, event) ~ arm, d)), use.names = FALSE)

# Each stratum is expanded alone, so that it has its own censoring curve.
long <- do.call(rbind, lapply(split(d, d$site), function(part) finegray(Surv(time, factor(status, 0:2)) ~ x + arm + site + family + w, part, etype = "1")))
out$fine_gray <- estimates(coxph(Surv(fgstart, fgstop, fgstatus) ~ x + arm + strata(site), long, subset = fgwt > 0, weights = fgwt * w, cluster = family))

within <- lapply(1:3, function(k) estimates(coxph(Surv(time, event) ~ arm + x, d, subset = site == k)))
plain <- coxph(Surv(time, event) ~ arm + factor(site) + x, d)
out$subgroups <- list(hr = sapply(within, function(e) exp(e$coef[1])), upper = sapply(within, function(e) exp(e$coef[1] + qnorm(0.975) * e$se[1])),
  chisq = 2 * (update(plain, . ~ . + arm:factor(site))$loglik[2] - plain$loglik[2]))

knots <- quantile(d$x, c(0.05, 0.35, 0.65, 0.95))
basis <- function(x) splines::ns(x, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
f <- coxph(Surv(time, event) ~ basis(x) + arm, d)
contrast <- basis(quantile(d$x, 0.99)) - basis(median(d$x))
out$spline <- list(knots = unname(knots), last_hr = c(exp(contrast %*% coef(f)[1:3])), last_se = c(sqrt(contrast %*% f$var[1:3, 1:3] %*% t(contrast))),
  chisq = 2 * (f$loglik[2] - c(coxph(Surv(time, event) ~ arm, d)$loglik[2], coxph(Surv(time, event) ~ x + arm, d)$loglik[2])))
jsonlite::write_json(out, "options.json", digits = 13, dataframe = "columns", auto_unbox = TRUE)
