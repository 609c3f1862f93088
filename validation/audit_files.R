# Writes tests/data/audit/: Rscript validation/audit_files.R
# The data are simulated. Every function of bootnet's is replaced by a placeholder, so the files hold none of its code.
suppressMessages(library(bootnet))
folder <- "tests/data/audit"
dir.create(folder, showWarnings = FALSE)

placeholder <- function(...) stop("This function must never run.")
without_code <- function(x) {
  if (is.function(x)) return(placeholder)
  if (is.list(x) && !is.data.frame(x)) for (i in seq_along(x)) if (!is.null(x[[i]])) x[[i]] <- without_code(x[[i]])
  x
}
keep <- function(x, name) saveRDS(without_code(x), file.path(folder, name), compress = "xz")
quietly <- function(x) suppressWarnings(suppressMessages(x))
estimate <- function(...) {
  net <- quietly(estimateNetwork(..., verbose = FALSE))
  net["results"] <- list(NULL)
  net
}
resample <- function(net, n, ..., seed = 7) {
  if (!is.null(seed)) set.seed(seed)
  quietly(bootnet(net, nBoots = n, ..., verbose = FALSE))
}
without <- function(x, argument) {
  if (inherits(x, "bootnet")) x$sample$arguments[[argument]] <- NULL else x$arguments[[argument]] <- NULL
  x
}

set.seed(5)
factors <- matrix(rnorm(500), 250) + 0.6 * rnorm(250)
scores <- as.data.frame(0.7 * factors[, rep(1:2, 3)] + 0.7 * matrix(rnorm(1500), 250))
names(scores) <- paste0("x", 1:6)
small <- round(scores[1:100, 1:4], 2)
answers <- as.data.frame(lapply(small, findInterval, c(-1.3, -0.8, -0.3, 0.3, 0.8, 1.3)))
with_gaps <- function(x) {
  x[1:25, 1] <- x[15:40, 3] <- NA
  x
}
series <- small[1:60, 1:3]
for (i in 2:60) series[i, ] <- series[i, ] + 0.5 * series[i - 1, ]
series <- cbind(series, id = rep(1:2, each = 30), day = rep(1:6, each = 10), beep = 1:10)[-c(14, 33), ]

net <- estimate(scores, "EBICglasso")
keep(resample(net, 100), "honest.rds")

# In resample 10 of seed 7, R's solver takes the penalty next to the best one.
set.seed(7)
keep(estimate(scores[replicate(10, sample(250, replace = TRUE))[, 10], ], "EBICglasso"), "near_tie.rds")

pcor <- estimate(small, "pcor")
few <- resample(pcor, 12)
workspace <- list2env(without_code(list(
  network = pcor,
  edges = resample(pcor, 12),
  cases = resample(pcor, 60, type = "case", caseMax = 0.6, caseN = 3, seed = NULL, communities = c(1, 2, 1, 2),
                   statistics = c("edge", "strength", "closeness", "bridgeStrength")),
  thresholded = bootThreshold(few, verbose = FALSE),
  groups = list(first = estimate(small[1:50, ], "cor"), note = "no result")
)))
workspace$bytes <- as.raw(1:3)
workspace$compiled <- compiler::cmpfun(function(x) for (i in x) if (i > 1) print(lapply(i, function(j) j + 1)))
workspace$closure <- (function(unused) function() unused)(1 + 1)
save(list = sort(ls(workspace)), envir = workspace, file = file.path(folder, "workspace.RData"), compress = "xz")

suppressWarnings(RNGkind(sample.kind = "Rounding"))
old_sampler <- resample(pcor, 12)
RNGkind(sample.kind = "Rejection")
keep(list(
  node = resample(estimate(small, "EBICglasso"), 12, type = "node"),
  parametric = resample(pcor, 12, type = "parametric"),
  jackknife = resample(estimate(small[1:15, ], "cor"), 15, type = "jackknife"),
  subsample = resample(pcor, 12, propBoot = 0.7, replacement = FALSE, alpha = 0.5),
  unweighted = resample(estimate(small, "pcor", weighted = FALSE), 4),
  ising = resample(estimate((small > 0) * 1, "IsingFit"), 6),
  series = resample(estimate(series, "graphicalVAR", idvar = "id", dayvar = "day", beepvar = "beep", nLambda = 4), 4),
  abbreviated = estimate(small, "pcor", corM = "spearman"),
  ignored = estimate(small, "mgm", tunning = 5),
  old_sampler = old_sampler,
  old_correlations = without(resample(estimate(answers, "pcor", corMethod = "cor_auto"), 4), "corMethod"),
  old_size = without(
    resample(estimate(with_gaps(small), "EBICglasso", sampleSize = "pairwise_average_v1.5"), 60), "sampleSize"
  )
), "kinds.rds")

edited_table <- short_table <- sorted_table <- few
edited_table$bootTable$value[12] <- 0.9
short_table$bootTable <- few$bootTable[-12, ]
sorted_table$bootTable <- few$bootTable[order(few$bootTable$value), ]
keep(list(edited = edited_table, short = short_table, sorted = sorted_table), "tables.rds")

keep(list(
  npn = estimate(with_gaps(small), "EBICglasso", corMethod = "npn"),
  eighth_level = estimate(with_gaps(answers), "pcor", corMethod = "cor_auto"),
  shifted = estimate(cbind(sex = factor(1:100 %% 2), answers), "pcor", corMethod = "cor_auto"),
  never_together = estimate(
    transform(answers %/% 2, x1 = replace(x1, 1:50, NA), x2 = replace(x2, 51:100, NA)), "cor", corMethod = "cor_auto"
  ),
  numeric_threshold = estimate(scores[1:120, ], "EBICglasso", threshold = 0.001),
  relimp = estimate(small, "relimp", type = "last"),
  relabelled = resample(pcor, 4, labels = letters[1:4]),
  no_resampling = resample(pcor, 12, replacement = FALSE),
  parametric_gaps = resample(estimate(with_gaps(small), "pcor"), 30, type = "parametric"),
  unstated = without(estimate(small, "pcor", corMethod = "spearman"), "corMethod"),
  custom = estimate(small, fun = function(data) cor(data)),
  no_data = estimate(small, "pcor", memorysaver = TRUE)
), "faults.rds")

table <- data.frame(count = c(1L, NA), group = factor(c("b", NA), c("b", "a")), text = c("\u00e9", NA),
                    rating = ordered(c("low", "high"), c("low", "high")))
table$coded <- structure(c(1, 9), class = c("haven_labelled_spss", "haven_labelled"), na_values = 9)
table$nested <- list(1, "a")
keep(list(
  nothing = NULL, table = table, named_matrix = matrix(1:4, 2, dimnames = list(c("r", "s"), c("a", "b"))),
  array = array(1:8, c(2, 2, 2)), number = 1.5, flag = TRUE, flags = c(TRUE, NA), blank = "", texts = c("a", NA),
  latin = iconv("\u00e9", "UTF-8", "latin1"), named = c(a = 1, b = 2), sequence = 1:3, digits = as.character(1:2),
  unnamed = list(1, "a"), classed = structure(list(a = 1, 2, a = 3), class = c("one", "two")), code = sum,
  call = quote(a + b)
), "values.rds")
