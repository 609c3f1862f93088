library(bootnet)
seeded <- function(seed, value) { set.seed(seed); value }
ring <- seeded(1, genGGM(6))
study <- seeded(3, netSimulator(ring, nCases = c(40, 300), nReps = 3, default = "EBICglasso", tuning = c(0, 0.5)))
repeated <- seeded(4, replicationSimulator(ring, nCases = c(40, 300), nReps = 4, default = "EBICglasso"))
list(
  ring = ring,
  wide = seeded(2, genGGM(7, nei = 2, parRange = c(0.2, 0.9), constant = 1.1, propPositive = 0.8)),
  negative = seeded(2, genGGM(5, propPositive = 0.3)),
  continuous = seeded(5, ggmGenerator()(8, ring)),
  skewed = seeded(5, ggmGenerator(TRUE, 5, skewFactor = 2, missing = 0.2)(20, ring)),
  random = seeded(5, ggmGenerator(TRUE, 3, type = "random")(20, ring)),
  cut = seeded(5, ggmGenerator(TRUE)(20, list(graph = ring, thresholds = rep(list(0, c(1, -1)), 3)))),
  binary = seeded(5, IsingGenerator(beta = 2)(20, list(graph = ring, intercepts = rep(-0.2, 6)))),
  study = as.data.frame(study),
  study_summary = summary(study),
  repeated = as.data.frame(repeated),
  repeated_summary = summary(repeated),
  usual = as.data.frame(seeded(6, netSimulator(nCases = 200, nReps = 3))),
  fresh = as.data.frame(seeded(7, netSimulator(function() genGGM(5), nCases = c(4, 90), nReps = 2, default = "pcor")))
)
