\name{netSimulator}
\alias{netSimulator}
\alias{replicationSimulator}
\alias{genGGM}
\alias{ggmGenerator}
\alias{IsingGenerator}
\title{Simulations for planning a sample size}
\description{
Simulate data from a true network, and measure how well it is recovered, or how well two samples agree. The page
\file{docs/simulation.md} of the project gives every default.
}
\usage{
netSimulator(input, nCases, nReps, nCores, default, dataGenerator, ..., moreArgs,
  moreOutput)

replicationSimulator(input, nCases, nReps, nCores, default, dataGenerator, ...,
  moreArgs)

genGGM(Nvar, p, nei, parRange, constant, propPositive, clusters, graph)

ggmGenerator(ordinal, nLevels, skewFactor, type, missing)

IsingGenerator(...)
}
\arguments{
  \item{input}{The true network, or a function that makes one.}
  \item{nCases, nReps}{The sample sizes, and the repetitions of each condition.}
  \item{nCores}{All cores by default, and one if any argument is an R function.}
  \item{default}{The estimators.}
  \item{dataGenerator}{A function of the sample size and \code{input} that returns data.}
  \item{\dots}{Arguments of \code{\link{estimateNetwork}} to cross as conditions; for \code{IsingGenerator}, those
    of the sampler.}
  \item{moreArgs}{Arguments of \code{estimateNetwork} that are the same in every condition.}
  \item{moreOutput}{A named list of functions of the estimated and the true matrix.}
  \item{Nvar, graph, p, nei, clusters}{The number of nodes, the kind of structure and its settings.}
  \item{parRange, constant, propPositive}{The range, the scaling and the signs of the weights.}
  \item{ordinal, nLevels, skewFactor, type}{Whether to cut the scores into categories, and how.}
  \item{missing}{The share of gaps.}
}
\value{A data frame from the simulators, a matrix from \code{genGGM}, and a function from the generators.}
\examples{
summary(netSimulator(genGGM(10), nCases = c(100, 500), nReps = 20))
}
