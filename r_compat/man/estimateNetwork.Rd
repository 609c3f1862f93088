\name{estimateNetwork}
\alias{estimateNetwork}
\alias{bootnet_EBICglasso}
\alias{bootnet_ggmModSelect}
\alias{bootnet_pcor}
\alias{bootnet_cor}
\alias{bootnet_IsingFit}
\alias{bootnet_IsingSampler}
\alias{bootnet_adalasso}
\alias{bootnet_huge}
\alias{bootnet_mgm}
\alias{bootnet_relimp}
\alias{bootnet_TMFG}
\alias{bootnet_LoGo}
\alias{bootnet_graphicalVAR}
\alias{bootnet_SVAR_lavaan}
\alias{bootnet_piecewiseIsing}
\alias{bootnet_ncvRegularize}
\alias{bootnet_nodeRegresIC}
\title{Estimate a network}
\description{
Estimates a network from raw data, after checking every column and argument.
}
\usage{
estimateNetwork(data, default, fun, labels, verbose, .dots, weighted, signed, directed,
  datatype, checkNumeric, ..., memorysaver)
}
\arguments{
  \item{data}{A data frame or matrix with one row for each person. Ordered factors count by their position.}
  \item{default}{The estimator, such as \code{"EBICglasso"}, \code{"pcor"}, \code{"IsingFit"} or \code{"mgm"}.}
  \item{fun}{Your own estimator: a function of a data frame that returns a weight matrix, or a list with
    \code{graph} and \code{intercepts}.}
  \item{labels}{Node names; by default the column names.}
  \item{verbose}{Whether to give notes; \code{TRUE} by default.}
  \item{\dots, .dots}{The estimator's options, such as \code{tuning} or \code{corMethod}, singly or as a list.}
  \item{weighted, signed}{Whether plots show the size and the sign of edges; \code{TRUE} by default.}
  \item{directed}{Whether \code{fun} returns a directed graph.}
  \item{datatype, checkNumeric, memorysaver}{Accepted without effect: columns are always checked, and the data
    always kept.}
}
\details{
\code{bootnet_EBICglasso(data, ...)} and its like for each default return only the graph, intercepts and results.
The project's \file{docs/} folder lists every estimator's options.
}
\value{A \code{bootnetResult}.}
\examples{
# Simulated answers to five items
answers <- ggmGenerator(ordinal = TRUE)(300, genGGM(5))
estimateNetwork(answers, default = "EBICglasso", corMethod = "cor_auto")
}
