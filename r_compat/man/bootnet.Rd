\name{bootnet}
\alias{bootnet}
\title{Bootstrap a network}
\description{
Resamples the data, estimates the network in each resample, and tabulates edges and centralities.
}
\usage{
bootnet(data, nBoots, default, type, nCores, statistics, model, fun, verbose, labels,
  alpha, caseMin, caseMax, caseN, subNodes, subCases, computeCentrality, propBoot,
  replacement, graph, sampleSize, intercepts, weighted, signed, directed,
  includeDiagonal, communities, useCommunities, bridgeArgs, library, memorysaver, ...,
  responses, maxErrors, checkpoint)
}
\arguments{
  \item{data}{A result of \code{\link{estimateNetwork}}, or raw data.}
  \item{nBoots}{The number of replicates; 1000 by default.}
  \item{default, fun, labels, weighted, signed, directed, \dots}{For raw data, as in \code{\link{estimateNetwork}}.}
  \item{type}{\code{"nonparametric"} (the default), \code{"parametric"}, \code{"case"}, \code{"node"} or
    \code{"jackknife"}.}
  \item{nCores}{All cores by default, and one with an R function as \code{fun}. It never changes the result.}
  \item{statistics}{What the tables hold; edges and strength by default.}
  \item{model, graph, sampleSize, intercepts, responses}{The model of a parametric bootstrap without data.}
  \item{verbose}{Whether to give notes and show progress.}
  \item{alpha}{The exponent of the centralities; 1 by default.}
  \item{caseMin, caseMax, caseN}{The least and the most to drop (0.05 and 0.75), and the number of levels (10).}
  \item{subNodes, subCases}{The numbers of nodes or rows to keep.}
  \item{computeCentrality}{\code{FALSE} leaves centralities out of the tables.}
  \item{propBoot, replacement}{The share of the rows to draw (1), and whether with replacement (\code{TRUE}).}
  \item{includeDiagonal}{Whether to list the self-loops of directed graphs.}
  \item{communities, useCommunities, bridgeArgs}{The communities of bridge statistics, those to use, and further
    settings.}
  \item{library, memorysaver}{Accepted without effect.}
  \item{maxErrors}{How often a failed replicate is redrawn; 10 by default.}
  \item{checkpoint}{A file from which an interrupted run resumes, after the same \code{set.seed}.}
}
\value{A \code{bootnet} object. \code{attr(result, "pybootnet")$failures} lists the resamples that were redrawn.}
\examples{
# Simulated answers to five items
answers <- ggmGenerator(ordinal = TRUE)(300, genGGM(5))
network <- estimateNetwork(answers, default = "EBICglasso")
set.seed(1)
summary(bootnet(network, nBoots = 1000))
}
