# Writes curves.json: R's answers on weights, delayed entry, heavy ties and baseline tests.
# Run from tests/data with the packages survival and cmprsk: Rscript reference/curves.R
library(survival)
lung <- read.csv("clinical/lung.csv"); heart <- read.csv("clinical/heart.csv"); mgus <- read.csv("clinical/mgus2.csv")
lung$w <- lung$age / 60.5; lung$count <- lung$age %% 3 + 1; heart$w <- heart$year / 3 + 0.5
read <- function(fit, times) { s <- summary(fit, times = times); c(s$surv, s$std.err, s$lower, s$upper) }
out <- list()
weighted <- survfit(Surv(time, status) ~ 1, lung, weights = w)
out$weighted_curve <- read(weighted, c(180, 365, 730))
out$weighted_restricted_mean <- c(summary(weighted, rmean = 500)$table[["rmean"]],
  sqrt(sum((residuals(weighted, times = 500, type = "rmst") * lung$w)^2)))
out$weighted_late_entry <- read(survfit(Surv(start, stop, event) ~ 1, heart, weights = w, id = seq_along(w)), c(30, 365))
out$weighted_log_rank <- coxph(Surv(time, status) ~ factor(count) + strata(sex), lung, weights = w, ties = "breslow", robust = TRUE)$rscore
out$weighted_log_rank_by_patient <- coxph(Surv(start, stop, event) ~ transplant, heart, weights = w, ties = "breslow", cluster = id)$rscore
out$weighted_hazard_ratio <- summary(coxph(Surv(time, status) ~ sex, lung, weights = w))$conf.int[c(1, 3, 4)]

mgus$cause <- ifelse(mgus$pstat == 1, 1, 2 * mgus$death); mgus$time <- ifelse(mgus$pstat == 1, mgus$ptime, mgus$futime)
aged <- summary(survfit(Surv(age, age + time / 12, factor(cause)) ~ 1, mgus, id = id), times = c(70, 85))
out$late_entry_incidence <- aged$pstate[, 2]
# Small samples with times in whole years, in which groups run out before the end.
out$gray_small <- sapply(0:19, function(k) with(mgus[k * 30 + 1:30, ],
  cmprsk::cuminc(time %/% 12, cause, id %% 3, if (k %% 2) sex else rep(1, 30))$Tests["2", "stat"]))

ecog <- subset(lung, ph.ecog < 3)
out$kruskal <- kruskal.test(wt.loss ~ ph.ecog, ecog)$p.value
out$welch <- oneway.test(wt.loss ~ ph.ecog, ecog)$p.value
out$fisher <- c(fisher.test(table(lung$ph.ecog, lung$sex))$p.value, fisher.test(table(lung$ph.karno, lung$sex))$p.value,
  fisher.test(with(mgus[1:40, ], table(id %% 4, age %% 5)))$p.value)
out$chi_square <- chisq.test(table(ecog$ph.ecog, ecog$sex))$p.value

entries <- sapply(out, function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ", "), "]"))
versions <- paste("R", getRversion(), "survival", packageVersion("survival"), "cmprsk", packageVersion("cmprsk"))
writeLines(c("{", sprintf(' "%s": %s,', names(out), entries), sprintf(' "made_with": "%s"', versions), "}"), "reference/curves.json")
