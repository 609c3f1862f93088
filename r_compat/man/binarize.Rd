\name{binarize}
\alias{binarize}
\alias{rank_transformation}
\alias{quantile_transformation}
\alias{null}
\title{Transform columns}
\description{
Split each column into 0 and 1, or replace its values by ranks or normal scores. \code{null} returns \code{NULL}.
}
\usage{
binarize(x, split, na.rm, removeNArows, verbose)

rank_transformation(x, ties.method)

quantile_transformation(x)

null(...)
}
\arguments{
  \item{x}{A data frame or matrix.}
  \item{split}{\code{"median"} (the default), \code{"mean"}, a function or numbers. A column with two values is
    never split.}
  \item{na.rm}{\code{FALSE} refuses data with gaps.}
  \item{removeNArows}{Whether to drop rows with a gap; \code{TRUE} by default.}
  \item{verbose}{Whether to name the columns that are split.}
  \item{ties.method}{As in \code{\link{rank}}.}
  \item{\dots}{Anything.}
}
\value{The transformed data.}
\examples{
binarize(data.frame(item = c(1, 2, 2, 2, 3)))
}
