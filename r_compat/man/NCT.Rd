\name{NCT}
\alias{NCT}
\title{The network comparison test}
\description{
Compares the networks of two groups by permutation. The page \file{docs/companions.md} of the project gives every
default.
}
\usage{
NCT(data1, data2, gamma, it, binary.data, paired, weighted, AND, abs, test.edges, edges,
  progressbar, make.positive.definite, p.adjust.methods, test.centrality, centrality,
  nodes, communities, useCommunities, estimator, estimatorArgs, verbose, nCores)
}
\arguments{
  \item{data1, data2}{Two tables with the same columns, or two results of \code{\link{estimateNetwork}}.}
  \item{gamma, binary.data, AND, make.positive.definite}{How raw data are estimated.}
  \item{estimator, estimatorArgs}{Your own estimator and its arguments.}
  \item{it}{The number of permutations; 100 by default.}
  \item{paired}{Whether the rows of the two tables are the same people.}
  \item{weighted, abs}{Whether sizes count, and whether signs are dropped.}
  \item{test.edges, edges}{Whether to test single edges, and which.}
  \item{test.centrality, centrality, nodes}{Whether to test centralities, which, and of which nodes.}
  \item{communities, useCommunities}{For bridge statistics.}
  \item{p.adjust.methods}{As in \code{\link{p.adjust}}.}
  \item{progressbar, verbose}{Whether to show progress and notes.}
  \item{nCores}{All cores by default. It never changes the result.}
}
\value{An \code{NCT} object.}
\examples{
# Simulated answers to five items
answers <- ggmGenerator(ordinal = TRUE)(300, genGGM(5))
NCT(answers[1:150, ], answers[151:300, ], it = 1000)
}
