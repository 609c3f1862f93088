\name{corStability}
\alias{corStability}
\title{The correlation-stability coefficient}
\description{
The largest share of cases that can be dropped while over 95 percent of the replicates correlate above \code{cor}
with the sample.
}
\usage{
corStability(x, cor, statistics, verbose, graph)
}
\arguments{
  \item{x}{A case- or node-drop bootstrap.}
  \item{cor}{The correlation to keep; 0.7 by default.}
  \item{statistics}{By default those in the tables; others are computed now.}
  \item{verbose}{Whether to print the levels and the coefficients.}
  \item{graph}{One of several graphs; by default each is reported.}
}
\value{A named vector, invisibly. A statistic that does not vary in the sample has \code{NA}.}
\examples{
# Simulated answers to five items
answers <- ggmGenerator(ordinal = TRUE)(300, genGGM(5))
corStability(bootnet(answers, default = "pcor", type = "case"))
}
