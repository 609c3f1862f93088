\name{pybootnet-package}
\alias{pybootnet-package}
\alias{pybootnet}
\alias{install_pybootnet}
\title{bootnet's functions, computed in Python}
\description{
Change \code{library(bootnet)} to \code{library(pybootnet)}. Results are ordinary R objects with bootnet's classes
and fields. \code{install_pybootnet} sets up the Python side once, in the virtual environment \code{"r-pybootnet"}.
}
\usage{
install_pybootnet(source, python = NULL)
}
\arguments{
  \item{source}{The path of a checkout of pybootnet, or its git URL with \code{git+} in front.}
  \item{python}{The path of Python 3.11 or later, if the one that reticulate finds is older.}
}
\details{
To use another Python that has the package, name it in the environment variable \env{RETICULATE_PYTHON}.

A call starts from R's random state and leaves it where bootnet on one core would, for any \code{nCores}.
Errors have the class \code{pybootnet_error}, and warnings the class \code{pybootnet_warning}.

Where bootnet is installed, its \code{print}, \code{summary} and \code{plot} methods serve. Otherwise Python
provides them, and a plot is an image that ggplot2 cannot restyle.
}
\value{The name of the environment, invisibly.}
