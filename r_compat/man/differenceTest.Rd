\name{differenceTest}
\alias{differenceTest}
\alias{bootInclude}
\alias{bootThreshold}
\alias{multiverse}
\title{Conclusions from a bootstrap}
\description{
\code{differenceTest} gives the interval of \code{y} minus \code{x}. \code{bootInclude} gives the share of
replicates that have each edge, and \code{bootThreshold} removes the edges whose interval holds zero.
\code{multiverse} draws every replicate.
}
\usage{
differenceTest(bootobject, x, y, measure, alpha, x2, y2, verbose, graph)

bootInclude(bootobject, verbose)

bootThreshold(bootobject, alpha, verbose, thresholdIntercepts)

multiverse(x, labels)
}
\arguments{
  \item{bootobject}{A nonparametric or parametric bootstrap.}
  \item{x, y}{Nodes or edges. For \code{multiverse}, \code{x} is a bootstrap.}
  \item{x2, y2}{The other ends of edges that start at \code{x} and \code{y}.}
  \item{measure}{The statistics to test; strength, closeness and betweenness by default.}
  \item{alpha}{The significance level; 0.05 by default.}
  \item{verbose}{Whether to state the level that the replicates attain.}
  \item{graph}{Needed where the network has several graphs.}
  \item{thresholdIntercepts}{Whether to test the intercepts too.}
  \item{labels}{Whether to label the edges.}
}
\value{A data frame from \code{differenceTest}, and a \code{bootnetResult} from \code{bootInclude} and \code{bootThreshold}.}
\examples{
# Simulated answers to five items
answers <- ggmGenerator(ordinal = TRUE)(300, genGGM(5))
result <- bootnet(answers, default = "pcor")
differenceTest(result, "V1--V2", "V2--V3", "edge")
bootThreshold(result)
}
